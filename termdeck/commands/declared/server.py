from termdeck.commands.declaration import Command, argument, flag

GROUPS = {"server": "Start, stop and ask about the server."}

_ADDRESS = argument(
    "address",
    "With --http, the HOST:PORT to listen on, or `off`. The default is the setting `http.address`.",
    required=False,
)

_ALL = (
    Command(
        "attach",
        "Open the deck, full screen. Plain `termdeck` does the same.",
        (flag("read_only", "Watch, and change nothing."),),
        needs="terminal",
        examples=("attach --read-only",),
    ),
    Command(
        "server start",
        "Start the server. Every command that needs it does that by itself.",
        (
            flag("foreground", "Run the server in this process, instead of in the background."),
            flag("http", "Serve the HTTP API. This also works if the server is running already."),
            _ADDRESS,
        ),
        needs="terminal",
        examples=("server start --http",),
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
        "Say whether the server is running. The exit status is 1 if it is not.",
        needs="running-server",
        json=True,
        changes=False,
        examples=("server status",),
    ),
    Command(
        "server restart",
        "Restart the server. Programs keep running.",
        needs="running-server",
        examples=("server restart",),
    ),
    Command(
        "server stop",
        "Stop the server. Programs keep running.",
        (flag("kill", "Also end every program, and the keeper."),),
        needs="running-server",
        examples=("server stop",),
    ),
    Command(
        "server reload",
        "Read the settings again. If they are wrong, the old ones stay.",
        needs="running-server",
        examples=("server reload",),
    ),
)

COMMANDS = tuple(one._replace(local=one.name != "server reload", anywhere=True) for one in _ALL)
