from termdeck.commands.declaration import Command, option

COMMANDS = (
    Command(
        "usage",
        "Show what each session consumes, each account's usage windows, and what was spent.",
        (
            option(
                "by",
                "KEY",
                "Show only what was spent, by this. Repeat it to cross several.",
                many=True,
                choices=("day", "project", "agent", "model"),
            ),
            option("days", "N", "How many days to add up, counting today (30). 0 is all.", "int"),
        ),
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        spans=True,
    ),
)
