from termdeck.commands.declaration import Command, argument, option

_ALL = (
    Command(
        "machine foreground",
        "Tell another machine a session's current folder, and what it is busy with.",
        (
            argument("id", "The session's id."),
            option("program", "PATTERN", "Say only whether such a program runs.", many=True),
        ),
        changes=False,
    ),
)

COMMANDS = tuple(one._replace(hidden=True, local=True) for one in _ALL)
