from termdeck.commands.declaration import SESSION, Command

COMMANDS = (
    Command("resume", "Reopen a closed session, or restart an open one in place.", (SESSION,)),
)
