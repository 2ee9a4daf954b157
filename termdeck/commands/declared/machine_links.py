from termdeck.commands.declaration import Command, argument, flag

COMMANDS = (
    Command(
        "machine serve",
        "Join standard input and output to the server, as a link from another machine.",
        (flag("if_running", "Do not start the server."),),
        needs="terminal",
        hidden=True,
        local=True,
    ),
    Command(
        "machine watch",
        "Send the sessions and signals over a link, and then each change.",
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "machine notices",
        "Send over a link the notices that the other machine has not told yet.",
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "machine screen",
        "Send a session's screen over a link, and take its keys.",
        (argument("id", "The session's id."),),
        hidden=True,
        local=True,
    ),
)
