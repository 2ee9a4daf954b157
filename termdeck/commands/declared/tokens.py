from termdeck.commands.declaration import Command, flag

COMMANDS = (
    Command(
        "server token",
        "Print the API's bearer token.",
        (
            flag("read_only", "Print the token that can read everything and change nothing."),
            flag("rotate", "Replace the token first. The old one stops working at once."),
        ),
        needs="nothing",
        palette=False,
        local=True,
        examples=("server token --read-only",),
    ),
)
