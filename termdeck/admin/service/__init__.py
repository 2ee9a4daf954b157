"""Run the server under systemd or launchd.

`definitions` writes the unit or the agent file, and `systems` installs and controls it.
"""
