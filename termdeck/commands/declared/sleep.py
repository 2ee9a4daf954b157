from termdeck.commands.declaration import SESSION, Command

COMMANDS = (
    Command(
        "sleep",
        "End an idle agent's process, and keep its pane. A key, a prompt or `wait` wakes it.",
        (SESSION,),
        palette=False,
    ),
)
