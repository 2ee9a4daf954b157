from termdeck.commands.declaration import SESSION, Command, argument

COMMANDS = (
    Command(
        "set-size",
        "Set the size of a session's terminal. It holds until the session is shown in a pane.",
        (
            SESSION,
            argument("cols", "The number of columns.", "int"),
            argument("rows", "The number of rows.", "int"),
        ),
        palette=False,
        examples=("set-size web 120 40",),
    ),
)
