from termdeck.commands.declaration import SESSION, Command, argument

COMMANDS = (
    Command(
        "set-size",
        "Size a session's terminal, until a client shows it.",
        (SESSION, argument("cols", "Its width.", "int"), argument("rows", "Its height.", "int")),
        palette=False,
    ),
)
