from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "completion",
        "Print the script that makes a shell complete commands and session names.",
        (argument("shell", "bash, zsh or fish.", choices=("bash", "zsh", "fish")),),
        needs="terminal",
    ),
)
