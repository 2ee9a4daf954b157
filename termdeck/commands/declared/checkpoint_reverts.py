from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.checkpoints import CHECKPOINT, in_workspace

FILE = option("file", "PATH", "Only this file or folder.", "path", many=True)
INCLUDE = option(
    "include",
    "PATH",
    "Take this file back too, although it may not be the turn's.",
    "path",
    many=True,
)
FILES_ONLY = flag("files_only", "Leave ralph's conversation where it is.")
_UNDONE = CHECKPOINT._replace(
    required=False,
    help="The end of a turn, or a `before-revert`. By default the latest turn not yet undone.",
)

COMMANDS = in_workspace(
    Command(
        "checkpoint revert",
        "Put the files back as they were at a checkpoint, after a preview and a question.",
        (CHECKPOINT, FILE, FILES_ONLY),
    ),
    Command(
        "checkpoint undo",
        "Take back one turn, or one revert, after a preview and a question.",
        (_UNDONE, FILE, INCLUDE),
    ),
    Command(
        "checkpoint apply",
        "Carry out exactly the revert or undo that was previewed.",
        (
            CHECKPOINT,
            argument("token", "From the preview."),
            FILE,
            INCLUDE,
            FILES_ONLY,
            flag("undo", "The preview was of an undo."),
        ),
        hidden=True,
    ),
)
