from termdeck.commands.declaration import Command, argument

COMMANDS = (
    Command(
        "machine visit",
        "Do one of the deck's actions for another machine, and send it the views that open.",
        (argument("id", "What the caller names the visit, to go on with it after a drop."),),
        changes=False,
        hidden=True,
        local=True,
    ),
)
