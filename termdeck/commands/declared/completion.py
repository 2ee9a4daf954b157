from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "completion",
        "Print a shell's script for Tab completion.",
        (argument("shell", "bash, zsh or fish.", choices=("bash", "zsh", "fish")),),
        needs="terminal",
        local=True,
    ),
)
