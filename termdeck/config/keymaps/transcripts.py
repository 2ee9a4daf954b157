from termdeck.config.keymap import Mode, bind

_RESUME = bind("resume", "r", "Resume the conversation, or go to its pane", "resume")
_FORK = bind("fork", "f", "Open a copy of the conversation in a new pane", "fork")
_FORGET = bind("forget", "x", "Forget the transcript")

DECK = Mode(
    "deck",
    "",
    (
        bind(
            "transcript", "t", "Read this pane's transcript (its log), or flip back", "transcript"
        ),
        bind(
            "search-transcripts",
            "/",
            "Search every transcript: the history of all conversations",
            "search",
        ),
    ),
)

EMPTY = Mode("empty", "", (bind("search-transcripts", "/", "Search every transcript", "search"),))

PANEL = Mode(
    "transcripts",
    "On a transcript in the sidebar",
    (
        bind("open", "enter", "Read it", "read"),
        bind("search", "/", "Search every transcript", "search"),
        _RESUME,
        _FORK,
        _FORGET,
    ),
)

READER = Mode(
    "reader",
    "Reading a transcript",
    (
        bind("next-match", "n", "The next match", "next"),
        bind("previous-match", "N", "The previous match"),
        bind("fold", "enter o", "Unfold or fold the marked entry", "fold"),
        bind("leave-subagent", "u", "Fold the subagent's work, and mark its call", "up"),
        bind("next-turn", "]", "To the next turn", "turn"),
        bind("previous-turn", "[", "To the previous turn"),
        bind("search", "/", "Search this transcript", "search"),
        bind("copy", "y", "Copy the marked entry", "copy"),
        bind("copy-code", "c", "Copy one of its code blocks", "code"),
        _RESUME,
        _FORK,
        bind("handed-from", "<", "Read the transcript that this work came from", "came from"),
        bind("handed-to", ">", "Read the transcript in which this work went on", "went on"),
        bind("next-entry", "tab J", "Mark the next entry", "mark"),
        bind("previous-entry", "shift+tab K", "Mark the previous entry"),
        bind("turns", "t", "Pick a turn by its prompt", "turns"),
        bind("fold-all", "z", "Unfold or fold everything"),
        bind("page-down", "space", "A page down"),
        _FORGET,
    ),
)

SEARCH = Mode(
    "transcript-search",
    "Searching every transcript",
    (
        bind("open", "enter", "Read it, at the hit", "read"),
        bind("project", "ctrl+o", "Filter by project"),
        bind("agent", "ctrl+g", "Filter by agent"),
        bind("date", "ctrl+t", "Filter by date"),
        bind("down", "down ctrl+n tab", "The next hit"),
        bind("up", "up ctrl+p shift+tab", "The previous hit"),
        bind("page-down", "pagedown", "A page down"),
        bind("page-up", "pageup", "A page up"),
        bind("back", "esc ctrl+c", "Go back", "back"),
    ),
)

MODES = (DECK, EMPTY, PANEL, READER, SEARCH)
