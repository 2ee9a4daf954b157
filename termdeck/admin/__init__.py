"""Look after an installation: check it, run it as a service, back it up, and move work elsewhere.

- `doctor/` checks the files and the programs that termdeck needs, and names a cure for each fault.
- `service/` installs the server under systemd or launchd.
- `upkeep/` opens the main database, replaces a damaged one by a backup, and does the daily tidying.
- `bundles/` exports a session or a project as one file, and imports such a file.
- `tmux_import/` turns a user's tmux configuration into termdeck's settings.

These are needed most when the server does not work. So nearly all of this is plain blocking code
that takes paths and a database, and runs in the command's own process. Only `upkeep/daily.py` is a
part of the server.
"""
