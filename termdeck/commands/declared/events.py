from termdeck.commands.declaration import Command, flag

COMMANDS = (
    Command(
        "events",
        "Print what has lately happened. Each session, signal or run event is a line of JSON.",
        (flag("follow", "Print the sessions as they are, then each event as it happens."),),
        json=True,
        own_json=True,
        changes=False,
        palette=False,
        anywhere=True,
    ),
)
