from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"config": "Show, change and check the settings."}

_KEY = argument(
    "key",
    "A setting, such as `sidebar.width`. `project.check` is the `check` of the current project.",
)
_STORED = flag(
    "stored",
    "Use termdeck's database instead of config.toml. Every config file overrides "
    "what is stored there.",
)

COMMANDS = (
    Command(
        "config show",
        "List the settings in force, each with its source.",
        (
            argument(
                "table", "List only the settings in this table, such as `keys`.", required=False
            ),
            flag("changed", "Leave out the settings that have their default value."),
        ),
        needs="nothing",
        json=True,
        columns=("key", "source", "value"),
        changes=False,
        anywhere=True,
        examples=("config show --changed",),
    ),
    Command(
        "config get",
        "Print one setting.",
        (_KEY,),
        needs="nothing",
        json=True,
        changes=False,
        anywhere=True,
        examples=("config get sidebar.width",),
    ),
    Command(
        "config set",
        "Change a setting in config.toml, and apply it at once. The file's comments are kept.",
        (
            _KEY,
            argument(
                "value", 'The value. Text needs no quotes, and a list is written `["a", "b"]`.'
            ),
            _STORED,
        ),
        needs="nothing",
        anywhere=True,
        examples=("config set theme paper", "config set keys.prefix ctrl+a"),
    ),
    Command(
        "config unset",
        "Remove a setting from config.toml.",
        (_KEY, _STORED),
        needs="nothing",
        anywhere=True,
        examples=("config unset theme",),
    ),
    Command(
        "config bind",
        "Bind a key to an action. If another action had that key, it says which.",
        (
            argument(
                "action",
                "The action with its table, such as `deck.zoom`, or `direct.zoom` for a key "
                "with no prefix. `prefix` sets the prefix itself.",
            ),
            argument("key", "A key, such as `Z` or `alt+z`."),
            flag("add", "Keep the action's other keys."),
        ),
        needs="nothing",
        palette=False,
        anywhere=True,
        examples=("config bind deck.zoom f11 --add", "config bind direct.focus-left alt+left"),
    ),
    Command(
        "config import-tmux",
        "Import your tmux keys and settings. It shows what it would write, and asks first.",
        (
            option(
                "file",
                "FILE",
                "Read this file instead of the ones that tmux reads.",
                "path",
                many=True,
            ),
            flag("yes", "Write them without asking."),
        ),
        needs="terminal",
        local=True,
        examples=("config import-tmux",),
    ),
    Command(
        "config edit",
        "Open config.toml in your editor, then check it.",
        needs="terminal",
        local=True,
        examples=("config edit",),
    ),
    Command(
        "config check",
        "Report all that is wrong with the settings. The exit status is 1 if anything is.",
        needs="nothing",
        changes=False,
        anywhere=True,
        examples=("config check",),
    ),
    Command(
        "config prune",
        "Remove the `[projects]` values from your config files that override what "
        "`termdeck init` has stored.",
        needs="nothing",
        anywhere=True,
        examples=("config prune",),
    ),
)
