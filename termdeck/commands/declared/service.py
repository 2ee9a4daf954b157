from termdeck.commands.declaration import Command, option

GROUPS = {"service": "Run the server as a systemd user unit or a launchd agent."}

_ACTIONS = {
    "install": "Start the server as a service, now and at each login.",
    "uninstall": "Stop the service and remove it. Programs keep running.",
    "start": "Start the service, in place of a server that was started by hand.",
    "stop": "Stop the service. Programs keep running.",
    "restart": "Restart the service. Programs keep running.",
}

_ALL = (
    *(
        Command(f"service {word}", help, needs="nothing", palette=False)
        for word, help in _ACTIONS.items()
    ),
    Command(
        "service status",
        "Say whether the service is installed and runs; exit 1 when it does not run.",
        needs="nothing",
        json=True,
        changes=False,
        own_json=True,
    ),
    Command(
        "service logs",
        "Print the end of the server's and the keeper's logs.",
        (option("lines", "N", "How many lines of each (50).", "int"),),
        needs="nothing",
        changes=False,
    ),
)

COMMANDS = tuple(one._replace(local=True) for one in _ALL)
