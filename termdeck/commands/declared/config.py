from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"config": "Show, change and check the settings."}

_KEY = argument("key", "Such as `sidebar.width`, or `project.check` for this project's.")
_STORED = flag("stored", "In the database, below every file, instead of in config.toml.")

COMMANDS = (
    Command(
        "config show",
        "List the settings in force, each with its source.",
        (
            argument("table", "Only those under this key, such as `keys`.", required=False),
            flag("changed", "Leave out the defaults."),
        ),
        needs="nothing",
        json=True,
        columns=("key", "source", "value"),
        changes=False,
        anywhere=True,
    ),
    Command(
        "config get",
        "Print one setting.",
        (_KEY,),
        needs="nothing",
        json=True,
        changes=False,
        anywhere=True,
    ),
    Command(
        "config set",
        "Change a setting, keeping the file's comments, and have the server take it.",
        (_KEY, argument("value", 'Text needs no quotes. A list is written ["a", "b"].'), _STORED),
        needs="nothing",
        anywhere=True,
    ),
    Command("config unset", "Remove a setting.", (_KEY, _STORED), needs="nothing", anywhere=True),
    Command(
        "config bind",
        "Give an action a key, and say what has lost that key.",
        (
            argument(
                "action", "Its table and name, as in `deck.zoom` and `direct.zoom`; or `prefix`."
            ),
            argument("key", "Such as `Z` or `alt+z`."),
            flag("add", "Keep the keys that it has."),
        ),
        needs="nothing",
        palette=False,
        anywhere=True,
    ),
    Command(
        "config import-tmux",
        "Show which of your tmux keys and settings can be taken over, and write them on a yes.",
        (
            option(
                "file", "FILE", "Read this, and not the files that tmux reads.", "path", many=True
            ),
            flag("yes", "Write them without asking."),
        ),
        needs="terminal",
        local=True,
    ),
    Command(
        "config edit",
        "Open config.toml in your editor, then check it.",
        needs="terminal",
        local=True,
    ),
    Command(
        "config check",
        "Name all that is wrong with the settings; exit 1 if anything is.",
        needs="nothing",
        changes=False,
        anywhere=True,
    ),
    Command(
        "config prune",
        "Remove from the files the `projects` values that override stored settings.",
        needs="nothing",
        anywhere=True,
    ),
)
