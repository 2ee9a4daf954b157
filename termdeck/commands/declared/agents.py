from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "agents",
        "List the agents that termdeck knows, and what it can do with each.",
        (argument("name", "An agent whose abilities to explain.", required=False),),
        needs="nothing",
        json=True,
        columns=("name", "title", "installed", "version_run", "can"),
        changes=False,
        heavy=True,
        anywhere=True,
        examples=("agents", "agents codex"),
    ),
)
