from termdeck.config.keymap import Mode, bind

MODES = (
    Mode(
        "deck",
        "",
        (
            bind("scratch", "`", "Show the scratch shell, or put it away", "scratch"),
            bind("popups", "~", "Put a popup away, or show one that is out of sight"),
            bind("run-command", "", "Run a shell command in a popup"),
        ),
    ),
    Mode(
        "popup",
        "In a popup whose program has ended",
        (
            bind("scrollback", "pageup [", "Scroll back, search and copy", "scroll"),
            bind("back", "esc enter q ctrl+c", "Close it", "close"),
        ),
    ),
)
