from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"command": "Run your own commands, or any shell line, as their keys do."}

_PLACES = ("popup", "split", "tab", "background")
_SUBJECT = (
    option("session", "SESSION", "The session that it is for; by default the focused one."),
    option("selection", "TEXT", "What it finds in TERMDECK_SELECTION."),
)

COMMANDS = (
    Command(
        "command run",
        "Run one of your own commands, as its key does.",
        (argument("name", "Its name in the config."), *_SUBJECT),
        palette=False,
        local=True,
    ),
    Command(
        "command exec",
        "Run a shell line in a popup, a split, a tab or the background.",
        (
            argument("line", "The line, for your shell."),
            option("place", "PLACE", "Where it runs; by default in a popup.", choices=_PLACES),
            flag("keep_open", "Keep its output on the screen after it succeeds, too."),
            *_SUBJECT,
        ),
        palette=False,
        owns_id=True,
    ),
    Command(
        "command list",
        "List your own commands.",
        json=True,
        columns=("name", "in", "key", "direct", "run"),
        changes=False,
        local=True,
    ),
    Command("scratch", "Show the scratch shell, or put it away.", palette=False, local=True),
    Command(
        "hooks",
        "List your hooks, and how they have fared since the server started.",
        json=True,
        columns=("on", "run", "runs", "dropped", "failures", "last_failure"),
        changes=False,
        anywhere=True,
    ),
)
