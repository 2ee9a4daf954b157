from termdeck.commands.declaration import Command

COMMANDS = (
    Command(
        "ralph",
        "Run the built-in coding agent.",
        needs="terminal",
        palette=False,
        own_parser=True,
        local=True,
        examples=(
            "ralph --anthropic 'Add tests for cart.py'",
            "ralph --base-url http://localhost:11434/v1 --model qwen3",
            "ralph sessions list",
            "ralph sessions show 5d1c",
            "ralph sessions clean --older-than 90",
        ),
    ),
)
