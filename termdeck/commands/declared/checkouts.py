from termdeck.commands.declaration import Command

COMMANDS = (
    Command(
        "project fingerprints",
        "Give what a third machine needs to find its checkout of this folder.",
        needs="nothing",
        changes=False,
        hidden=True,
    ),
)
