from termdeck.config.keymap import Mode, bind

DIFF = Mode(
    "diff",
    "In a diff",
    (
        bind("next-file", "tab right l", "The next file", "file"),
        bind("previous-file", "shift+tab left h", "The previous file"),
        bind("next-hunk", "n ]", "The next hunk, in this file or the next", "hunk"),
        bind("previous-hunk", "N [", "The previous hunk"),
        bind("find", "/", "Find a file by its name"),
        bind("copy", "y", "Copy this file's patch"),
    ),
)

MODES = (DIFF,)
