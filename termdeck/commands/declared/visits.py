from termdeck.commands.declaration import Command, argument, option

COMMANDS = (
    Command(
        "machine visit",
        "Do one of the deck's actions for another machine, and send it the views that open.",
        (argument("id", "What the caller names the visit, to go on with it after a drop."),),
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "transcript excerpt",
        "Give the start of a few entries, for the preview in another machine's search.",
        (
            argument("conversation", "Its id."),
            option("position", "N", "That of the hit; by default the last are given.", "int"),
        ),
        changes=False,
        hidden=True,
        local=True,
    ),
)
