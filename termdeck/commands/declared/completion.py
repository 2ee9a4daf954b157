from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "completion",
        "Print a shell's script for Tab completion.",
        (argument("shell", "The shell.", choices=("bash", "zsh", "fish")),),
        needs="terminal",
        local=True,
        examples=("completion fish > ~/.config/fish/completions/termdeck.fish",),
    ),
)
