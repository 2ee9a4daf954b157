from termdeck.commands.declaration import Command, argument, flag

GROUPS = {"server": "Start, stop and ask about the server."}

_ADDRESS = argument(
    "address", "After --http: HOST:PORT, or `off`. By default `http.address`.", required=False
)

_ALL = (
    Command(
        "attach",
        "Open the deck, full screen. Plain `termdeck` does the same.",
        (flag("read_only", "Watch, and change nothing."),),
        needs="terminal",
    ),
    Command(
        "server start",
        "Start the server. Every command that needs it does that by itself.",
        (
            flag("foreground", "Run it in this process."),
            flag("http", "Serve the HTTP API, also from a server that is running already."),
            _ADDRESS,
        ),
        needs="terminal",
    ),
    Command("server http", "Serve the API, and print its URL.", (_ADDRESS,), hidden=True),
    Command(
        "server take-tokens",
        "Tell the server that a token has been rotated.",
        needs="running-server",
        hidden=True,
    ),
    Command(
        "server ping-keeper",
        "Fail if the keeper is frozen.",
        needs="running-server",
        hidden=True,
        changes=False,
    ),
    Command(
        "server status",
        "Say whether the server runs; exit 1 when it does not.",
        needs="running-server",
        json=True,
        changes=False,
    ),
    Command("server restart", "Restart the server. Programs keep running.", needs="running-server"),
    Command(
        "server stop",
        "Stop the server. Programs keep running.",
        (flag("kill", "End every program, and the keeper, too."),),
        needs="running-server",
    ),
    Command(
        "server reload",
        "Read the settings again. If they are wrong, the old ones stay.",
        needs="running-server",
    ),
)

COMMANDS = tuple(one._replace(local=one.name != "server reload", anywhere=True) for one in _ALL)
