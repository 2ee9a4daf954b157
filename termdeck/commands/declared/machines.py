from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"machine": "Link this deck to other machines."}

_NAME = argument("name", "What the machine is called here.")
_DESCRIPTION = (
    _NAME,
    argument(
        "destination",
        "The destination for `ssh`, such as `me@host`. The default is the name.",
        required=False,
    ),
    option(
        "via",
        "CMD",
        "Reach the machine with this command instead of ssh, such as `docker exec -i box`.",
    ),
    option(
        "program",
        "PATH",
        "The path of termdeck on that machine. Without it, termdeck searches the usual places.",
    ),
)

COMMANDS = (
    Command(
        "machine add",
        "Log in to another machine, find termdeck there, and keep a link to it.",
        _DESCRIPTION,
        local=True,
        examples=(
            "machine add lab me@lab.example.com",
            "machine add box --via 'docker exec -i box'",
        ),
    ),
    Command(
        "machine connect",
        "Reconnect to a machine now, and log in again if that is needed.",
        (_NAME,),
        local=True,
        examples=("machine connect lab",),
    ),
    Command(
        "machine install",
        "Install this version of termdeck on another machine. Programs there keep running.",
        (_NAME,),
        local=True,
        examples=("machine install lab",),
    ),
    Command(
        "machine list",
        "List the machines, and the state of the link to each.",
        json=True,
        columns=("name", "state", "round_trip_ms", "version", "sessions", "forwards", "problem"),
        changes=False,
        local=True,
        examples=("machine list",),
    ),
    Command(
        "machine remove",
        "Unlink a machine, and close its login and forwarded ports. Its sessions keep "
        "running there.",
        (_NAME,),
        local=True,
        examples=("machine remove lab",),
    ),
    Command(
        "machine forward",
        "Forward a port of another machine to localhost. With no port, it lists the "
        "forwarded ports.",
        (
            argument(
                "name", "A machine, or `MACHINE/SESSION` for that session's ports.", required=False
            ),
            argument("port", "The port on that machine.", "int", required=False),
            option(
                "local",
                "PORT",
                "The port on this machine. The default is the same number, if that is free.",
                "int",
            ),
            flag("cancel", "Stop forwarding the port or, with no port, all of that machine's."),
        ),
        json=True,
        columns=("machine", "port", "address", "problem"),
        local=True,
        examples=("machine forward lab 3000", "machine forward lab 3000 --cancel"),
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
