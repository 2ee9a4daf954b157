from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.checkpoints import CHECKPOINT, in_workspace

FILE = option("file", "PATH", "Change only this file or folder.", "path", many=True)
INCLUDE = option(
    "include",
    "PATH",
    "Also undo the change to this file, although it may not be the turn's doing.",
    "path",
    many=True,
)
FILES_ONLY = flag("files_only", "Revert only the files, and leave ralph's conversation as it is.")
_UNDONE = CHECKPOINT._replace(
    required=False,
    help=(
        "The checkpoint at the end of a turn, or a `before-revert` checkpoint. The "
        "default is the latest turn that has not been undone."
    ),
)

COMMANDS = in_workspace(
    Command(
        "checkpoint revert",
        "Put the files back as they were at a checkpoint. It shows what would change, "
        "and asks first.",
        (CHECKPOINT, FILE, FILES_ONLY),
        examples=("checkpoint revert before-refactor", "checkpoint revert 12 --file src/cart.py"),
    ),
    Command(
        "checkpoint undo",
        "Undo one turn or one revert, and keep later changes. It shows what would "
        "change, and asks first.",
        (_UNDONE, FILE, INCLUDE),
        examples=("checkpoint undo", "checkpoint undo --session api"),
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
