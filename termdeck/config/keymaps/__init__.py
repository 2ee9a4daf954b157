"""The default key bindings. Each module lists its `MODES`, one for each place on the screen.

Several modules may add to one mode. `config.keymap` joins them, and applies `[keys.MODE]`.
"""
