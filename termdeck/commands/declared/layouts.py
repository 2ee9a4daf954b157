from termdeck.commands.declaration import Command, argument, option

GROUPS = {"layout": "Save the tabs and what runs in them, and bring them up again."}

_NAME = argument("name", "The layout; this project's own by default.", required=False)
_CWD = option("cwd", "DIR", "The folder that it is for, whatever its `root` says.", "path")

_ALL = (
    Command(
        "layout save",
        "Write the present tabs, panes, folders, commands and agents to a file.",
        (
            argument("name", "A name for the layout."),
            option("tab", "N", "Save only this tab.", "int", many=True),
        ),
        anywhere=True,
    ),
    Command(
        "layout up",
        "Start those panes of a layout that are not open.",
        (_NAME, _CWD),
        json=True,
    ),
    Command(
        "layout list",
        "List your layouts, and this repository's.",
        json=True,
        columns=("name", "tabs", "panes", "status", "file"),
        changes=False,
    ),
    Command(
        "layout show", "Print what a layout would start.", (_NAME, _CWD), json=True, changes=False
    ),
    Command(
        "layout accept",
        "Let a layout that came with this repository run, until it changes.",
        (
            _NAME,
            _CWD,
            option("code", "CODE", "Only if it is still as `layout show --json` gave it."),
        ),
    ),
)

# The palette has actions for these, which start from the focused pane's folder.
COMMANDS = tuple(one._replace(palette=False) for one in _ALL)
