from termdeck.commands.declaration import SESSION, Command, argument

COMMANDS = (
    Command(
        "machine receive",
        "Take a pasted file over a link, and give its path.",
        (argument("name", "What it was called."), argument("size", "In bytes.", "int")),
        hidden=True,
        local=True,
    ),
    Command(
        "machine queue",
        "Send over a link the prompts that wait for a session, and then each change.",
        (argument("id", "The session's id."),),
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "machine mentions",
        "List the files that a prompt for a session may name.",
        (SESSION, argument("query", "What follows the `@`.", required=False)),
        changes=False,
        hidden=True,
    ),
    Command(
        "machine images",
        "Find the images that a prompt for a session names.",
        (SESSION, argument("text", "The prompt.")),
        changes=False,
        hidden=True,
    ),
    Command("machine history", "List the latest prompts.", changes=False, hidden=True),
)
