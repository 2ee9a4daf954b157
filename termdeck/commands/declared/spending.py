from termdeck.commands.declaration import Command, flag, option

COMMANDS = (
    Command(
        "spending",
        "Show what this project's runs and drafts have spent, by day, agent and model.",
        (
            flag("all", "Show every project's."),
            option("days", "N", "How many days to show, counting today (30). 0 is all.", "int"),
        ),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        spans=True,
    ),
)
