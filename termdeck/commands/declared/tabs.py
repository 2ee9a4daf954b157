from termdeck.commands.declaration import SESSION, Command, argument, option

GROUPS = {"pane": "Move between panes, and move them.", "tab": "List, pick and arrange tabs."}

_DIRECTIONS = ("left", "right", "up", "down")
_PANE = option(
    "session", "SESSION", "The session whose pane is meant. The default is the focused pane."
)
_TAB = option("tab", "N", "The tab's number. The default is the current tab.", "int")

_ALL = (
    Command(
        "focus",
        "Show a session, and give it the keyboard.",
        (SESSION,),
        changes=False,
        examples=("focus api",),
    ),
    Command(
        "pane focus",
        "Focus another pane of this tab.",
        (
            argument(
                "which", "Which pane to focus.", choices=(*_DIRECTIONS, "next", "previous", "last")
            ),
        ),
        changes=False,
        examples=("pane focus left",),
    ),
    Command(
        "pane zoom",
        "Zoom a pane so that it fills its tab, or unzoom it.",
        (_PANE,),
        changes=False,
        examples=("pane zoom",),
    ),
    Command(
        "pane resize",
        "Move a pane's edge.",
        (
            argument("direction", "The direction in which the edge moves.", choices=_DIRECTIONS),
            option("cells", "N", "How many cells to move it. The default is 2.", "int"),
            _PANE,
        ),
        examples=("pane resize right --cells 10",),
    ),
    Command(
        "pane swap",
        "Swap a pane with another.",
        (argument("other", "`next`, `previous`, or a session."), _PANE),
        examples=("pane swap next",),
    ),
    Command(
        "pane move",
        "Move a pane to another tab.",
        (
            argument("tab", "The tab's number. The default is a new tab.", "int", required=False),
            _PANE,
        ),
        examples=("pane move 2 --session api",),
    ),
    Command(
        "pane clear",
        "Empty a pane's scrollback. Its transcript stays.",
        (_PANE,),
        examples=("pane clear",),
    ),
    Command(
        "tab list",
        "List tabs.",
        json=True,
        columns=("number", "name", "sessions", "label"),
        changes=False,
        examples=("tab list",),
    ),
    Command(
        "tab focus",
        "Go to a tab.",
        (argument("which", "A tab's number, or `next`, `previous` or `last`."),),
        changes=False,
        examples=("tab focus 2",),
    ),
    Command(
        "tab move",
        "Move a tab along the bar.",
        (argument("to", "The tab's new number, or `left` or `right`."), _TAB),
        examples=("tab move left",),
    ),
    Command(
        "tab rename",
        "Name a tab.",
        (argument("name", "The new name. An empty one removes the name."), _TAB),
        examples=("tab rename backend",),
    ),
    Command(
        "tab even",
        "Arrange a tab's panes evenly, or around one large pane.",
        (
            argument(
                "how",
                "The arrangement. Without one, the tab takes the next in turn.",
                required=False,
                choices=("grid", "columns", "rows", "main-left", "main-top"),
            ),
            _TAB,
        ),
        examples=("tab even main-left",),
    ),
    Command(
        "tab rotate",
        "Rotate a tab's panes, so that each takes the place of the one before it.",
        (_TAB,),
        examples=("tab rotate",),
    ),
    Command(
        "tab sync",
        "Turn on or off typing into all of a tab's panes at once. It prints `on` or `off`.",
        (
            argument("how", "Without this, it toggles.", required=False, choices=("on", "off")),
            _TAB,
        ),
        examples=("tab sync on",),
    ),
    Command("tab close", "Close every session in a tab.", (_TAB,), examples=("tab close --tab 2",)),
)

# The palette has each of the others already, as the action of a key. All are about this deck's
# panes, whichever machine their sessions are on.
COMMANDS = tuple(one._replace(palette=one.name == "tab list", local=True) for one in _ALL)
