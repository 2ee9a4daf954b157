"""How a command talks to a terminal, where printing its result plainly will not do.

A front has the module and function name of its command's handler. It takes a `CommandCall`, and
may return the exit status. With `--json` it is skipped, unless the command declares `own_json`.
"""
