from termdeck.commands.declaration import Command, flag, option

COMMANDS = (
    Command(
        "spending",
        "Show what this project's runs and drafts have spent, by day, agent and model.",
        (
            flag("all", "Include every project."),
            option(
                "days",
                "N",
                "How many days to show, counting today. The default is 30, and 0 shows all.",
                "int",
            ),
        ),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        spans=True,
        examples=("spending --days 7",),
    ),
)
