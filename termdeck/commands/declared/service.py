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
        Command(
            f"service {word}", help, needs="nothing", palette=False, examples=(f"service {word}",)
        )
        for word, help in _ACTIONS.items()
    ),
    Command(
        "service status",
        "Say whether the service is installed and running. The exit status is 1 if it "
        "is not running.",
        needs="nothing",
        json=True,
        changes=False,
        own_json=True,
        examples=("service status",),
    ),
    Command(
        "service logs",
        "Print the end of the server's and the keeper's logs.",
        (option("lines", "N", "How many lines of each log to print. The default is 50.", "int"),),
        needs="nothing",
        changes=False,
        examples=("service logs --lines 200",),
    ),
)

COMMANDS = tuple(one._replace(local=True) for one in _ALL)
