from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("checkpoints", "u", "List the checkpoints: see, undo or revert a turn", "undo"),
        bind("undo-turn", "", "Undo this agent's last turn: roll back its changes to the files"),
        bind(
            "unseen-changes",
            "D",
            "Show the diff of what changed since you last looked",
            "new changes",
        ),
        bind("new-checkpoint", "", "Take a checkpoint: save a snapshot of the files"),
    ),
)

CHECKPOINTS = Mode(
    "checkpoints",
    "On a checkpoint",
    (
        bind("open", "enter", "Show what changed", "diff"),
        bind("undo", "u", "Undo this turn or revert, and keep what came later", "undo"),
        bind("revert", "r", "Revert to it; for a turn, to its end", "revert"),
        bind("revert-before", "b", "Revert to just before this turn", "revert to before"),
        bind("to-present", "p", "Compare it with the files as they are now"),
        bind("create", "N c", "Take a named checkpoint", "new"),
    ),
)

LIST = Mode(
    "checkpoint-list",
    "In the list of checkpoints",
    (
        bind("mark", "space v", "Mark it, to compare it with another", "compare"),
        bind("find", "/", "Find a checkpoint by its prompt or name"),
        bind("copy", "y", "Copy its number"),
        bind("forget", "x", "Forget it"),
    ),
)

CHANGES = Mode(
    "checkpoint-diff",
    "In a checkpoint's diff",
    (
        bind("undo", "u", "Undo this turn, and keep the later ones", "undo turn"),
        bind("restore", "r", "Restore this file as it was before", "restore file"),
    ),
)

REVERT = Mode(
    "revert",
    "In the preview of a revert",
    (
        bind("diff", "d", "Show what it would change", "diff"),
        bind("all", "a", "Also revert all the files that termdeck was going to ask about", "all"),
        bind("cancel", "esc ctrl+c", "Change nothing"),
        bind(
            "files-only",
            "f",
            "Choose whether ralph's conversation is rolled back too",
            "files only",
        ),
    ),
)

MODES = (DECK, CHECKPOINTS, LIST, CHANGES, REVERT)
