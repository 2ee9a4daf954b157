"""Rules that answer approvals for the user.

`enforcer` hears of each approval, and answers it as `config.policy` judges it.
"""
