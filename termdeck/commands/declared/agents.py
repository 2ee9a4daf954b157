from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "agents",
        "List the agents. Say what termdeck can do with each, and which version was run.",
        (argument("name", "Explain this one's abilities.", required=False),),
        needs="nothing",
        json=True,
        columns=("name", "title", "installed", "version_run", "can"),
        changes=False,
        heavy=True,
        anywhere=True,
    ),
)
