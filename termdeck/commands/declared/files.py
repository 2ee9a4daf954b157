from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.checkpoints import WHERE, in_workspace

GROUPS = {"file": "List, read, search and change the files of a workspace."}

_PATH = argument("path", "A file or folder in the workspace.")

COMMANDS = (
    *in_workspace(
        Command(
            "file list",
            "List the files that are not ignored.",
            json=True,
            changes=False,
            examples=("file list",),
        ),
        Command(
            "file show",
            "Print a text file.",
            (_PATH,),
            changes=False,
            examples=("file show src/cart.py",),
        ),
        Command(
            "file search",
            "Find text in the files that are not ignored.",
            (
                argument(
                    "text", "The text to find. Case matters only if the text has a capital letter."
                ),
                flag("regex", "Treat the text as a regular expression."),
                flag("word", "Match whole words only."),
                option(
                    "glob",
                    "GLOB",
                    "Search only the paths that match. A leading `!` leaves them out instead.",
                    many=True,
                ),
                option("limit", "N", "Stop after this many lines.", "int"),
            ),
            json=True,
            changes=False,
            examples=("file search total --word --glob '*.py'",),
        ),
        Command(
            "file create",
            "Create a file, or a folder if the path ends in a slash.",
            (_PATH,),
            examples=("file create docs/notes.md",),
        ),
        Command(
            "file move",
            "Rename or move a file or folder. This never overwrites another.",
            (_PATH, argument("to", "Its new path, or a folder to move it into.")),
            examples=("file move docs/notes.md docs/design.md",),
        ),
        Command(
            "file trash",
            "Move a file or folder to the trash, and print its id.",
            (_PATH,),
            examples=("file trash docs/design.md",),
        ),
        Command(
            "file trashed",
            "List what is in the trash, newest first.",
            (
                flag(
                    "all",
                    "List the trash of every workspace, including workspaces that no longer exist.",
                ),
            ),
            json=True,
            columns=("id", "path", "workspace"),
            changes=False,
            examples=("file trashed",),
        ),
        Command(
            "file restore",
            "Bring something back from the trash.",
            (
                argument(
                    "item", "The item's id from `termdeck file trashed`, or the path that it had."
                ),
                option("to", "PATH", "Restore it to this path instead."),
            ),
            examples=("file restore docs/design.md",),
        ),
    ),
    Command(
        "file send",
        "Send an agent a prompt about a file, some of its lines or a hunk.",
        (
            argument("recipient", "The session to prompt."),
            _PATH,
            argument("comment", "What to tell the agent about the file."),
            option("lines", "A-B", "Quote these lines."),
            option("hunk", "H", "Quote this hunk, by its number or id."),
            *WHERE,
        ),
        palette=False,
        examples=("file send api src/cart.py 'Why does this round twice?' --lines 10-24",),
    ),
)
