from termdeck.commands.declaration import Command, argument, option

GROUPS = {"machine": "Link this deck to other machines."}

_NAME = argument("name", "What the machine is called here.")

COMMANDS = (
    Command(
        "machine add",
        "Link another machine, and keep the link up.",
        (
            _NAME,
            argument("destination", "What `ssh` is given. By default the name.", required=False),
            option("via", "CMD", "Reach it with this command, and not with ssh."),
            option("program", "PATH", "Where termdeck is there."),
        ),
        local=True,
    ),
    Command(
        "machine list",
        "List the machines, and how each link is.",
        json=True,
        columns=("name", "state", "round_trip_ms", "version", "sessions", "problem"),
        changes=False,
        local=True,
    ),
    Command("machine remove", "Unlink a machine. Its sessions go on there.", (_NAME,), local=True),
)
