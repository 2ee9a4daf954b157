from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"checkpoint": "See what each turn changed in the files, and undo it."}

CHECKPOINT = argument("checkpoint", "A number or a name, from `termdeck checkpoint list`.")
WHERE = (
    option("session", "SESSION", "Use this session's workspace, not the current folder's."),
    option("workspace", "DIR", "Use this folder's workspace.", "path"),
)


def in_workspace(*commands: Command) -> tuple[Command, ...]:
    """The deck has views of its own for these, so the palette leaves them out."""
    return tuple(
        one._replace(params=(*one.params, *WHERE), needs="nothing", palette=False)
        for one in commands
    )


COMMANDS = (
    *in_workspace(
        Command("checkpoint list", "List the checkpoints, newest first.", json=True, changes=False),
        Command(
            "checkpoint create",
            "Take a checkpoint now, and keep it until it is forgotten.",
            (argument("name", "Any one line but a number."),),
            json=True,
        ),
        Command(
            "checkpoint show",
            "Describe a checkpoint, and list the files that changed before it.",
            (CHECKPOINT,),
            json=True,
            changes=False,
        ),
        Command(
            "checkpoint diff",
            "Show what a turn changed, or what differs between two checkpoints.",
            (
                CHECKPOINT._replace(
                    required=False, help="Without one: all that changed since you last looked."
                ),
                argument("other", "A second checkpoint, to compare it with.", required=False),
                flag("present", "Compare it with the files as they are now."),
            ),
            json=True,
            changes=False,
        ),
        Command(
            "checkpoint forget", "Remove a checkpoint; a turn's two go together.", (CHECKPOINT,)
        ),
    ),
    Command(
        "checkpoint changed",
        "Tell the server that another process has changed some checkpoints.",
        needs="running-server",
        changes=False,
        hidden=True,
        local=True,
    ),
)
