"""Settings, key bindings and themes, each declared once.

A table of the config file is a frozen dataclass in `sections/`, and a mode's keys are a list in
`keymaps/`. The checks, `termdeck config`, the settings view and the manual all follow from those.
Code reads a table by its class, as in `settings[PlanSettings].jobs`.

Loading goes in three steps:

1. `layers` collects the sources, lowest first: the database, the files, `TERMDECK_CFG_` variables
   and `--set`. `files` reads each TOML file, and explains a syntax error.
2. The layers are merged, key by key.
3. `schema` builds each dataclass from its annotations, and gathers every problem with the nearest
   valid name. `settings` puts the results together.

A project's settings have layers of their own, in `projects`. `values` lists what is in force and
where it came from, and `editing` changes a file while keeping its comments.

`policy` works out what the user's rules say of a request.

`secrets` says which environment variables are kept off the disk.
"""
