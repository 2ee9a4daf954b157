"""Run a program in a container, on the same pty.

`wrapping.py` turns the program's command line into the engine's, with the folders of `mounts.py`.
The keeper runs that like any other command. `removals.py` removes the container when it ends.
"""
