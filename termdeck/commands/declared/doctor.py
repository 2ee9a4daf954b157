from termdeck.commands.declaration import Command, flag

COMMANDS = (
    Command(
        "doctor",
        "Check the installation, and say how to mend each failure. The exit status is 1"
        " if a check fails.",
        (
            flag(
                "updates",
                "Also look for a newer version, at the git URL that termdeck was installed from.",
            ),
        ),
        needs="nothing",
        json=True,
        columns=("status", "check", "detail", "cure"),
        own_json=True,
        anywhere=True,
        examples=("doctor",),
    ),
)
