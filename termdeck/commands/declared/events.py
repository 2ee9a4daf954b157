from termdeck.commands.declaration import Command, flag

COMMANDS = (
    Command(
        "events",
        "Print what has lately happened to sessions, signals and runs, as JSON lines.",
        (flag("follow", "Print the sessions as they are, then each event as it happens."),),
        json=True,
        changes=False,
        palette=False,
    ),
)
