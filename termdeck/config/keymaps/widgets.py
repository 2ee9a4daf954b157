from termdeck.config.keymap import Mode, bind

VIEW = Mode(
    "view",
    "In every view and dialog",
    (bind("help", "? f1", "Show this view's keys; in a text field, use F1", "keys"),),
)

HELP = Mode(
    "help",
    "On the page of keys",
    (
        bind("search", "/", "Search the keys", "filter"),
        bind(
            "everywhere", "tab", "Add the keys of every other view, or leave them out", "all views"
        ),
    ),
)

LIST = Mode(
    "list",
    "In lists and pages",
    (
        bind("up", "up k ctrl+p", "Up"),
        bind("down", "down j ctrl+n", "Down"),
        bind("page-up", "pageup ctrl+b ctrl+u", "A page up"),
        bind("page-down", "pagedown ctrl+f ctrl+d", "A page down"),
        bind("top", "home g", "To the top"),
        bind("bottom", "end G", "To the bottom"),
        bind("back", "esc q ctrl+c", "Go back", "back"),
    ),
)

PREVIEW = Mode(
    "preview",
    "In a list with a preview",
    (
        bind("preview-down", "shift+down J", "Scroll the preview down"),
        bind("preview-up", "shift+up K", "Scroll the preview up"),
    ),
)

PAGE = Mode(
    "page",
    "On a page of text",
    (
        bind("next-match", "n", "The next match", "next"),
        bind("previous-match", "N", "The previous match"),
        bind("search", "/", "Search this page", "search"),
        bind("copy", "y", "Copy all of it", "copy"),
    ),
)

SIDEBAR = Mode(
    "sidebar",
    "In the sidebar",
    (
        bind("next-panel", "tab", "To the next panel", "panel"),
        bind("previous-panel", "shift+tab", "To the previous panel"),
        bind("fold", "z", "Fold this panel, or keep it open"),
        bind("narrower", "<", "Make the sidebar narrower, down to a rail"),
        bind("wider", ">", "Make the sidebar wider"),
    ),
)

SESSIONS = Mode(
    "sessions",
    "On a session in the sidebar",
    (
        bind("open", "enter", "Go to its pane, or reopen it", "open"),
        bind("rename", "r", "Rename it", "rename"),
        bind("close", "x", "Close it", "close"),
        bind("find", "/", "Find a session by its name, agent or folder", "find"),
    ),
)

MACHINES = Mode(
    "machines",
    "On a machine in the sidebar",
    (
        bind("open", "enter", "Start a session there", "new session"),
        bind("shell", "c", "Open a shell there, in a new tab", "shell"),
        bind("reconnect", "r", "Try its link again now", "reconnect"),
    ),
)

DIALOG = Mode(
    "dialog",
    "In a dialog",
    (
        bind("accept", "enter", "Accept", "ok"),
        bind("next", "down ctrl+n", "The next field or match"),
        bind("previous", "up shift+tab ctrl+p", "The previous field or match"),
        bind("page-up", "pageup", "A page up"),
        bind("page-down", "pagedown", "A page down"),
        bind("complete", "tab", "Complete, or go to the next field"),
        bind("cancel", "esc ctrl+c", "Cancel", "cancel"),
    ),
)

MENU = Mode(
    "menu",
    "In the menu of a right click",
    (bind("pick", "enter space", "Run the selected item", "do it"),),
)

CONFIRM = Mode(
    "confirm",
    "At a yes-or-no question",
    (bind("yes", "y Y", "Yes", "yes"), bind("no", "n N esc enter ctrl+c", "No", "no")),
)

EDIT = Mode(
    "edit",
    "In a text field",
    (
        bind("left", "left ctrl+b", "Left, or the previous choice"),
        bind("right", "right ctrl+f", "Right, or the next choice"),
        bind("word-left", "ctrl+left alt+left alt+b", "A word left"),
        bind("word-right", "ctrl+right alt+right alt+f", "A word right"),
        bind("start", "home ctrl+a", "To the start of the line"),
        bind("end", "end ctrl+e", "To the end of the line"),
        bind("backspace", "backspace ctrl+h shift+backspace", "Delete left"),
        bind("delete", "delete ctrl+d", "Delete right"),
        bind("delete-word", "ctrl+w alt+backspace ctrl+backspace", "Delete a word left"),
        bind("delete-to-start", "ctrl+u", "Delete to the start of the line"),
        bind("delete-to-end", "ctrl+k", "Delete to the end of the line"),
        bind("new-line", "alt+enter shift+enter ctrl+j", "Start a new line"),
    ),
)

MODES = (VIEW, HELP, LIST, PREVIEW, PAGE, SIDEBAR, SESSIONS, MACHINES, DIALOG, MENU, CONFIRM, EDIT)
