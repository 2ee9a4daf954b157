"""Run a program in a container, on the same pty.

`wrapping.py` turns the program's command line into that of the engine (`engine.py`), with the
folders of `mounts.py`. The keeper runs that like any other command. `removals.py` removes the
container when it ends.

Nothing that a container can write may later be run outside it by itself. So `repository.py` makes
git's config and hooks read-only, and `agent_logs.py` keeps the agents' own data out.
"""
