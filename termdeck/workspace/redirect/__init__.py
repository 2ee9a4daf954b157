"""Make programs in a worktree use the worktree's code, where they would use the checkout's.

A developer's environment is full of pointers into their checkout. Left alone, those make a check
in a worktree test code that nobody has changed. `environment.redirected` deals with them all:

- `mapping` turns a path in the checkout into the same path in the worktree, in any text.
- `links` finds symbolic links into the checkout, such as npm's, and makes ones that lead here.
- `python_path/sitecustomize.py` redirects editable installs, inside each Python that starts.

Nothing in the checkout, or in an environment of the user's, is ever written.
"""
