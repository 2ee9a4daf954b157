from termdeck.commands.declaration import Command, option

COMMANDS = (
    Command(
        "usage",
        "Show each session's cost, CPU and memory, each account's usage limits, and "
        "what was spent.",
        (
            option(
                "by",
                "KEY",
                "Show only what was spent, grouped by this.",
                many=True,
                choices=("day", "project", "agent", "model"),
            ),
            option(
                "days",
                "N",
                "How many days to add up, counting today. The default is 30, and 0 adds up all.",
                "int",
            ),
        ),
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        spans=True,
        examples=("usage", "usage --by day --by model --days 7"),
    ),
)
