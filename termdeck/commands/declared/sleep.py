from termdeck.commands.declaration import SESSION, Command

COMMANDS = (
    Command(
        "sleep",
        "Put an idle agent to sleep, to free its memory. Its pane stays, and a key, a "
        "prompt or `termdeck wait` wakes it.",
        (SESSION,),
        palette=False,
        examples=("sleep api",),
    ),
)
