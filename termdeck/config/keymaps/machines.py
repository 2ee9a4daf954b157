from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (bind("open-port", "@", "Open this session's port here, also from another machine", "port"),),
)

MODES = (DECK,)
