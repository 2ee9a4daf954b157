from termdeck.config.keymap import Mode, bind

MODES = (
    Mode(
        "deck",
        "",
        (
            bind("scratch", "`", "Show or hide the scratch shell", "scratch"),
            bind("popups", "~", "Hide a popup, or show a hidden one"),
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
