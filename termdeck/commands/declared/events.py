from termdeck.commands.declaration import Command, flag, option

COMMANDS = (
    Command(
        "events",
        "Print what has lately happened. Each session, signal or run event is a line of JSON.",
        (
            flag("follow", "Print the sessions as they are, then each event as it happens."),
            option("since", "TIME", "Begin after the event that has this `time`.", "float"),
        ),
        json=True,
        own_json=True,
        changes=False,
        palette=False,
        anywhere=True,
        spans=True,
    ),
)
