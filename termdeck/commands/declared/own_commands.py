from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"command": "Run one of your own commands, or any shell command, in the deck."}

_PLACES = ("popup", "split", "tab", "background")
_SUBJECT = (
    option("session", "SESSION", "The session to run it for. The default is the focused one."),
    option("selection", "TEXT", "The value of TERMDECK_SELECTION for the command."),
)

COMMANDS = (
    Command(
        "command run",
        "Run one of your own commands, as its key does.",
        (
            argument("name", "The NAME of its `[commands.NAME]` table in the config file."),
            *_SUBJECT,
        ),
        palette=False,
        local=True,
        examples=("command run lazygit",),
    ),
    Command(
        "command exec",
        "Run a shell command in a popup, a split, a tab or the background.",
        (
            argument("line", "The shell command, in quotes."),
            option("place", "PLACE", "Where it runs. The default is a popup.", choices=_PLACES),
            flag("keep_open", "Keep its output on the screen even if it succeeds."),
            *_SUBJECT,
        ),
        palette=False,
        owns_id=True,
        examples=("command exec 'make test' --place split --keep-open",),
    ),
    Command(
        "command list",
        "List your own commands.",
        json=True,
        columns=("name", "in", "key", "direct", "run"),
        changes=False,
        local=True,
        examples=("command list",),
    ),
    Command(
        "scratch",
        "Show or hide the scratch shell, a popup that keeps running while it is hidden.",
        palette=False,
        local=True,
        examples=("scratch",),
    ),
    Command(
        "hooks",
        "List your hooks, with their runs and failures since the server started.",
        json=True,
        columns=("on", "run", "runs", "dropped", "failures", "last_failure"),
        changes=False,
        anywhere=True,
        examples=("hooks",),
    ),
)
