"""Qwen Code. Its log is a file of JSON lines for each conversation, and one for each subagent.

It gives a subagent a wider mode than its parent has. `subagent_hook` holds the subagent to the
parent's mode, and `modes` sets that hook up.
"""
