from termdeck.commands.declaration import Command, flag, option

COMMANDS = (
    Command(
        "events",
        "Print the recent events of sessions, signals and runs. Each is one line of JSON.",
        (
            flag("follow", "Print the current sessions, and then each event as it happens."),
            option(
                "since", "TIME", "Begin after the event whose `time` field has this value.", "float"
            ),
        ),
        json=True,
        own_json=True,
        changes=False,
        palette=False,
        anywhere=True,
        spans=True,
        examples=("events --follow",),
    ),
)
