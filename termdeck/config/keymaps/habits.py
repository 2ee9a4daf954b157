from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("synchronize", "*", "Type into every pane of this tab at once, or stop", "sync"),
        bind("send-prefix", "", "Send the prefix key itself to the program"),
        bind("split-left", "", "Split: a shell to the left"),
        bind("split-up", "", "Split: a shell above"),
        bind("previous-pane", "", "Focus the previous pane"),
        bind("rotate-panes", "", "Move each pane to the place before it"),
        bind("even-columns", "", "Put the panes side by side, equally wide"),
        bind("even-rows", "", "Stack the panes, equally high"),
        bind("even-grid", "", "Tile the panes in a grid"),
        bind("clear-scrollback", "", "Empty this pane's scrollback"),
        bind("toggle-mouse", "", "Leave the mouse to your terminal, or take it back"),
    ),
)

MODES = (DECK,)
