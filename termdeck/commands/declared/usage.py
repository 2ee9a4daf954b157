from termdeck.commands.declaration import Command

COMMANDS = (
    Command(
        "usage",
        "Show CPU, memory, tokens and cost, for each session and in total.",
        json=True,
        changes=False,
        palette=False,
    ),
)
