"""Move a session or a project to another machine or path, as one file. Everything here blocks.

A bundle is a zip file of agents' logs with a `manifest`. `packing` writes one, with its secrets
masked by `masking`. Anyone may have made a bundle, so `reading` checks it before `unpacking` turns
it into ended sessions. `imported_panes` gives those their panes, and starts none of them.
"""
