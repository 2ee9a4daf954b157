from termdeck.config.keymap import Mode, bind

DECK = Mode(
    "deck",
    "",
    (
        bind("files", "e", "Browse this workspace's files", "files"),
        bind("find-file", "f", "Find a file by its name", "find a file"),
        bind("search-files", "ctrl+f", "Search in the files"),
        bind("open-path", "v", "View a `path:line` that this pane shows"),
    ),
)

READER = Mode("reader", "", (bind("open-path", "v", "View a `path:line` that is shown"),))

FILE = Mode(
    "file",
    "On a file",
    (
        bind("edit", "e", "Edit it in your editor", "edit"),
        bind("send", "a", "Send it, or the selection, to an agent with a comment", "to agent"),
        bind("copy", "y", "Copy its path; in the viewer, the line or the selection"),
    ),
)

TREE = Mode(
    "tree",
    "In the tree of files",
    (
        bind("open", "enter", "View the file, or unfold or fold the folder", "open"),
        bind("unfold", "right l", "Unfold the folder"),
        bind("fold", "left h", "Fold the folder"),
        bind("create", "N c", "Create a file or folder", "new"),
        bind("move", "r m", "Rename or move it", "rename"),
        bind("trash", "x", "Move it to the trash", "trash"),
        bind("restore", "u", "Restore something from the trash", "restore"),
        bind("find", "/ f", "Find a file by its name", "find"),
        bind("search", "s", "Search in the files"),
    ),
)

VIEWER = Mode(
    "viewer",
    "Viewing a file",
    (
        bind("next-match", "n", "The next match", "next"),
        bind("previous-match", "N", "The previous match"),
        bind("search", "/", "Search this file", "search"),
        bind("select", "v V space", "Start or drop a selection of lines", "select"),
        bind("usages", "*", "List the usages of a word on this line", "usages"),
        bind("go-to", ":", "Go to a line"),
        bind("left", "left h", "Scroll left"),
        bind("right", "right l", "Scroll right"),
    ),
)

SEARCH = Mode(
    "file-search",
    "Searching in the files",
    (
        bind("open", "enter", "View the file, at the hit", "view"),
        bind("regex", "ctrl+r", "Switch between plain text and a regular expression", "regex"),
        bind("word", "ctrl+t", "Match whole words only, or not", "word"),
        bind("globs", "ctrl+g", "Limit it to some paths", "globs"),
        bind("edit", "ctrl+o", "Edit the file, at the hit", "edit"),
        bind("down", "down ctrl+n tab", "The next hit"),
        bind("up", "up ctrl+p shift+tab", "The previous hit"),
        bind("page-down", "pagedown", "A page down"),
        bind("page-up", "pageup", "A page up"),
        bind("back", "esc ctrl+c", "Go back", "back"),
    ),
)

MODES = (DECK, READER, FILE, TREE, VIEWER, SEARCH)
