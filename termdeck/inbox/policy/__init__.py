"""Rules that answer approvals for the user.

`enforcer` hears of each approval and answers it. `rules` works out what the rules say of one
request, and `patterns` matches one command or file. Whatever is in doubt is left to the user.
"""
