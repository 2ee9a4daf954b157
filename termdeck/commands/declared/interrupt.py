from termdeck.commands.declaration import SESSION, Command, option

COMMANDS = (
    Command(
        "interrupt",
        "Stop an agent's turn, with the keys that the agent has for that.",
        (SESSION, option("also", "SESSION", "Another agent to interrupt.", many=True)),
        palette=False,
    ),
)
