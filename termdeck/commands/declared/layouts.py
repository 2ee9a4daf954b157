from termdeck.commands.declaration import Command, argument, option

GROUPS = {"layout": "Save the tabs and what runs in them, and bring them up again."}

_NAME = argument("name", "The layout's name. The default is this project's layout.", required=False)
_CWD = option("cwd", "DIR", "The folder to open the layout in, instead of its `root`.", "path")

_ALL = (
    Command(
        "layout save",
        "Save the current tabs, with their panes, folders, commands and agents, as a layout.",
        (
            argument("name", "A name for the layout."),
            option("tab", "N", "Save only this tab.", "int", many=True),
        ),
        anywhere=True,
        examples=("layout save dev",),
    ),
    Command(
        "layout up",
        "Open a layout. Its panes that are open already are left as they are.",
        (_NAME, _CWD),
        json=True,
        examples=("layout up dev",),
    ),
    Command(
        "layout list",
        "List your layouts, and this repository's.",
        json=True,
        columns=("name", "tabs", "panes", "status", "file"),
        changes=False,
        examples=("layout list",),
    ),
    Command(
        "layout show",
        "Print what a layout would start.",
        (_NAME, _CWD),
        json=True,
        changes=False,
        examples=("layout show dev",),
    ),
    Command(
        "layout accept",
        "Allow a layout that came with this repository to run. If it changes, you have "
        "to accept it again.",
        (
            _NAME,
            _CWD,
            option(
                "code",
                "CODE",
                "Accept it only if it still has this `code`, from `termdeck layout show --json`.",
            ),
        ),
        examples=("layout accept dev",),
    ),
)

# The palette has actions for these, which start from the focused pane's folder.
COMMANDS = tuple(one._replace(palette=False) for one in _ALL)
