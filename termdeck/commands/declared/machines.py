from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"machine": "Link this deck to other machines."}

_NAME = argument("name", "What the machine is called here.")
_DESCRIPTION = (
    _NAME,
    argument("destination", "What `ssh` is given. By default the name.", required=False),
    option("via", "CMD", "Reach it with this command, such as `docker exec -i box`, and not ssh."),
    option("program", "PATH", "Where termdeck is there. By default it is looked for."),
)

COMMANDS = (
    Command(
        "machine add",
        "Log in to another machine, find termdeck there, and keep a link to it.",
        _DESCRIPTION,
        local=True,
    ),
    Command(
        "machine connect",
        "Log in to a machine again if need be, and try its link now.",
        (_NAME,),
        local=True,
    ),
    Command(
        "machine install",
        "Put this very termdeck on a machine. Programs there keep running.",
        (_NAME,),
        local=True,
    ),
    Command(
        "machine list",
        "List the machines, and how each link is.",
        json=True,
        columns=("name", "state", "round_trip_ms", "version", "sessions", "forwards", "problem"),
        changes=False,
        local=True,
    ),
    Command(
        "machine remove",
        "Unlink a machine, and end its login and forwards. Its sessions go on there.",
        (_NAME,),
        local=True,
    ),
    Command(
        "machine forward",
        "Open a machine's port on this one's loopback. With no port, list those that are open.",
        (
            argument(
                "name", "A machine, or `MACHINE/SESSION` for that session's ports.", required=False
            ),
            argument("port", "The port there.", "int", required=False),
            option("local", "PORT", "The port here. By default the same, if that is free.", "int"),
            flag("cancel", "Close that port again; with no port, all of the machine's."),
        ),
        json=True,
        columns=("machine", "port", "address", "problem"),
        local=True,
    ),
    Command(
        "machine vet",
        "Say which destination to log in to, unless the command that needs it would be refused.",
        (*_DESCRIPTION, flag("new", "It is to be added.")),
        hidden=True,
        local=True,
    ),
    Command(
        "machine dial",
        "Join standard input and output to a port of this machine's loopback.",
        (argument("port", "The port.", "int"),),
        needs="terminal",
        hidden=True,
        local=True,
    ),
)
