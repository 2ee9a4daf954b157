"""The git view.

`view` has the heading and the keys that work on every page; `pages` and `worktrees` give the rows.
They read the repository in threads, and change it only through commands.
"""
