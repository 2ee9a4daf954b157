from termdeck.commands.declaration import SESSION, Command, argument, option

GROUPS = {"pane": "Move between panes, and move them.", "tab": "List, pick and arrange tabs."}

_DIRECTIONS = ("left", "right", "up", "down")
_PANE = option("session", "SESSION", "The pane; the focused one by default.")
_TAB = option("tab", "N", "The tab's number; the current one by default.", "int")

_ALL = (
    Command("focus", "Show a session, and give it the keyboard.", (SESSION,), changes=False),
    Command(
        "pane focus",
        "Focus another pane of this tab.",
        (argument("which", "Where it is.", choices=(*_DIRECTIONS, "next", "previous", "last")),),
        changes=False,
    ),
    Command("pane zoom", "Let a pane fill its tab, or stop that.", (_PANE,), changes=False),
    Command(
        "pane resize",
        "Move a pane's edge.",
        (
            argument("direction", "Which way.", choices=_DIRECTIONS),
            option("cells", "N", "How far; 2 by default.", "int"),
            _PANE,
        ),
    ),
    Command(
        "pane swap",
        "Swap a pane with another.",
        (argument("other", "`next`, `previous`, or a session."), _PANE),
    ),
    Command(
        "pane move",
        "Move a pane to another tab.",
        (argument("tab", "The tab's number; a new tab by default.", "int", required=False), _PANE),
    ),
    Command("pane clear", "Empty a pane's scrollback. Its transcript stays.", (_PANE,)),
    Command(
        "tab list",
        "List tabs.",
        json=True,
        columns=("number", "name", "sessions", "label"),
        changes=False,
    ),
    Command(
        "tab focus",
        "Go to a tab.",
        (argument("which", "Its number, `next`, `previous` or `last`."),),
        changes=False,
    ),
    Command(
        "tab move",
        "Move a tab along the bar.",
        (argument("to", "Its new number, `left` or `right`."), _TAB),
    ),
    Command("tab rename", "Name a tab.", (argument("name", "Its name; empty for none."), _TAB)),
    Command(
        "tab even",
        "Give a tab's panes equal room, or all but a main one.",
        (
            argument(
                "how",
                "The arrangement; the next one by default.",
                required=False,
                choices=("grid", "columns", "rows", "main-left", "main-top"),
            ),
            _TAB,
        ),
    ),
    Command("tab rotate", "Move each pane of a tab to the place before it.", (_TAB,)),
    Command(
        "tab sync",
        "Have what you type in a tab go to all of its panes, or stop that. Prints `on` or `off`.",
        (
            argument(
                "how", "The opposite of now by default.", required=False, choices=("on", "off")
            ),
            _TAB,
        ),
    ),
    Command("tab close", "Close every session in a tab.", (_TAB,)),
)

# The palette has each of the others already, as the action of a key. All are about this deck's
# panes, whichever machine their sessions are on.
COMMANDS = tuple(one._replace(palette=one.name == "tab list", local=True) for one in _ALL)
