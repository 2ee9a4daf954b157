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
        Command(
            "checkpoint list",
            "List the checkpoints, newest first.",
            json=True,
            changes=False,
            examples=("checkpoint list",),
        ),
        Command(
            "checkpoint create",
            "Take a named checkpoint. It is kept until you forget it.",
            (argument("name", "A name for the checkpoint. It cannot be a number."),),
            json=True,
            examples=("checkpoint create before-refactor",),
        ),
        Command(
            "checkpoint show",
            "Describe a checkpoint, and list the files that changed in it.",
            (CHECKPOINT,),
            json=True,
            changes=False,
            examples=("checkpoint show 12",),
        ),
        Command(
            "checkpoint diff",
            "Show what a turn changed, or what differs between two checkpoints.",
            (
                CHECKPOINT._replace(
                    required=False,
                    help=(
                        "A number or a name. Without one, you see all that has changed "
                        "since you last looked."
                    ),
                ),
                argument(
                    "other", "A second checkpoint, to compare with the first.", required=False
                ),
                flag("present", "Compare the checkpoint with the files as they are now."),
            ),
            json=True,
            changes=False,
            examples=("checkpoint diff 12", "checkpoint diff before-refactor --present"),
        ),
        Command(
            "checkpoint forget",
            "Remove a checkpoint. The two before and after a turn are removed together.",
            (CHECKPOINT,),
            examples=("checkpoint forget before-refactor",),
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
