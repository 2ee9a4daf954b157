from termdeck.commands.declaration import Command

COMMANDS = (
    Command(
        "ralph",
        "Run the built-in coding agent.",
        needs="terminal",
        palette=False,
        own_parser=True,
        local=True,
    ),
)
