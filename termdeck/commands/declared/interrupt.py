from termdeck.commands.declaration import SESSION, Command, option

COMMANDS = (
    Command(
        "interrupt",
        "Stop an agent's turn, as its own interrupt key would.",
        (SESSION, option("also", "SESSION", "Another agent to interrupt.", many=True)),
        palette=False,
        examples=("interrupt api --also docs",),
    ),
)
