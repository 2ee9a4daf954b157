from termdeck.commands.declaration import Command, flag

COMMANDS = (
    Command(
        "doctor",
        "Check the installation, and name a cure for each failure; exit 1 if any check fails.",
        (flag("updates", "Also look for a newer version, at the git URL that this came from."),),
        needs="nothing",
        json=True,
        columns=("status", "check", "detail", "cure"),
        own_json=True,
        anywhere=True,
    ),
)
