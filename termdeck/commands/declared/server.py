from termdeck.commands.declaration import Command, flag

GROUPS = {"server": "Start, stop and ask about the server."}

COMMANDS = (
    Command(
        "attach",
        "Open the deck, full screen. Plain `termdeck` does the same.",
        (flag("read_only", "Watch, and change nothing."),),
        needs="terminal",
    ),
    Command(
        "server start",
        "Start the server.",
        (flag("foreground", "Run it in this process."),),
        needs="terminal",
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
    Command("server reload", "Read the config file again.", needs="running-server"),
)
