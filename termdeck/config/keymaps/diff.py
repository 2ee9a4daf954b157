from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind(
            "review-comments", "r", "List the review comments: edit, drop or send them", "comments"
        ),
        bind("review-changes", "", "Review this session's changes: read its diff, and comment"),
    ),
)

DIFF = Mode(
    "diff",
    "In a diff",
    (
        bind("comment", "enter i", "Comment on this line, or edit its comment", "comment"),
        bind("send-comments", "A", "Send the comments to the agent, as one prompt", "send"),
        bind("seen", "space", "Mark this file as seen, and go to the next that is not", "seen"),
        bind("next-file", "tab right l", "The next file", "file"),
        bind("previous-file", "shift+tab left h", "The previous file"),
        bind("next-hunk", "n ]", "The next hunk, in this file or the next", "hunk"),
        bind("previous-hunk", "N [", "The previous hunk"),
        bind("range", "V", "Start or cancel a range of lines to comment on", "range"),
        bind("drop-comment", "d delete", "Drop this line's comment", "drop"),
        bind("comments", "R", "List the comments"),
        bind("other-side", "< >", "Switch between the old side and the new", "side"),
        bind("layout", "|", "Show one column, or two side by side"),
        bind("find", "/", "Find a file by its name"),
        bind("copy", "y", "Copy this file's patch"),
    ),
)

COMMENTS = Mode(
    "comments",
    "On a review comment",
    (
        bind("send", "A", "Send its workspace's comments to the agent, as one prompt", "send"),
        bind("open", "enter i", "Edit it", "edit"),
        bind("drop", "d x delete", "Drop it", "drop"),
        bind("view", "v", "View its file", "view"),
        bind("find", "/", "Find a comment"),
    ),
)

CONFLICT = Mode(
    "conflict",
    "When landing meets a conflict",
    (bind("hand-over", "H", "Merge the base in, and ask the agent to resolve it", "agent"),),
)

MODES = (DECK, DIFF, COMMENTS, CONFLICT)
