from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("checkpoints", "u", "List this workspace's checkpoints, to see or undo a turn"),
        bind("unseen-changes", "D", "Show what changed in the files since you last looked"),
        bind("new-checkpoint", "", "Take a checkpoint, by name"),
    ),
)

CHECKPOINTS = Mode(
    "checkpoints",
    "On a checkpoint",
    (
        bind("open", "enter", "Show what changed", "diff"),
        bind("undo", "u", "Undo this turn, and keep the later ones", "undo"),
        bind("revert", "r", "Revert to it; for a turn, to its end", "revert"),
        bind("revert-before", "b", "Revert to just before this turn", "before"),
        bind("to-present", "p", "Compare it with the present files"),
        bind("create", "c", "Take a checkpoint, by name", "create"),
    ),
)

LIST = Mode(
    "checkpoint-list",
    "In the list of checkpoints",
    (
        bind("mark", "space v", "Mark it, to compare it with another", "compare"),
        bind("search", "/", "Find a checkpoint by its prompt or name"),
        bind("forget", "x", "Forget it"),
    ),
)

CHANGES = Mode(
    "changes",
    "In a checkpoint's diff",
    (bind("restore", "r", "Restore this file as it was before", "restore"),),
)

REVERT = Mode(
    "revert",
    "In the preview of a revert",
    (
        bind("diff", "d", "Show what it would change", "diff"),
        bind("files-only", "f", "Leave ralph's conversation, or roll it back too", "files only"),
    ),
)

MODES = (DECK, CHECKPOINTS, LIST, CHANGES, REVERT)
