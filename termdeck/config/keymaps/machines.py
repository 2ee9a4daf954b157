from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind(
            "open-port",
            "@",
            "Open this session's port, forwarding it if it is on another machine",
            "port",
        ),
    ),
)

MODES = (DECK,)
