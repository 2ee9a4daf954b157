from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.checkpoints import CHECKPOINT, in_workspace

_FILE = option("file", "PATH", "Only this file or folder.", "path", many=True)
_INCLUDE = option(
    "include",
    "PATH",
    "Take this file back too, although it may not be the turn's.",
    "path",
    many=True,
)
_FILES_ONLY = flag("files_only", "Leave ralph's conversation where it is.")
_UNDONE = CHECKPOINT._replace(
    required=False,
    help="The end of a turn, or a `before-revert`. By default the latest turn not yet undone.",
)

COMMANDS = in_workspace(
    Command(
        "checkpoint revert",
        "Put the files back as they were at a checkpoint, after a preview and a question.",
        (CHECKPOINT, _FILE, _FILES_ONLY),
    ),
    Command(
        "checkpoint undo",
        "Take back one turn, or one revert, after a preview and a question.",
        (_UNDONE, _FILE, _INCLUDE),
    ),
    Command(
        "checkpoint apply",
        "Carry out exactly the revert or undo that was previewed.",
        (
            CHECKPOINT,
            argument("token", "From the preview."),
            _FILE,
            _INCLUDE,
            _FILES_ONLY,
            flag("undo", "The preview was of an undo."),
        ),
        hidden=True,
    ),
)
