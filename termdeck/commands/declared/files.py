from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.commands.declared.checkpoints import WHERE, in_workspace

GROUPS = {"file": "List, read, search and change the files of a workspace."}

_PATH = argument("path", "A file or folder in the workspace.")

COMMANDS = (
    *in_workspace(
        Command("file list", "List the files that are not ignored.", json=True, changes=False),
        Command("file show", "Print a text file.", (_PATH,), changes=False),
        Command(
            "file search",
            "Find text in the files that are not ignored.",
            (
                argument("text", "Its case counts only if it has a capital."),
                flag("regex", "It is a regular expression."),
                flag("word", "Match whole words only: the usages of a name."),
                option("glob", "GLOB", "Only these paths; with `!`, all but these.", many=True),
                option("limit", "N", "Stop after this many lines.", "int"),
            ),
            json=True,
            changes=False,
        ),
        Command("file create", "Create a file, or with a final slash a folder.", (_PATH,)),
        Command(
            "file move",
            "Rename or move a file or folder, never over another.",
            (_PATH, argument("to", "Its new path, or a folder to move it into.")),
        ),
        Command("file trash", "Move a file or folder to the trash, and print its id.", (_PATH,)),
        Command(
            "file trashed",
            "List what is in the trash, newest first.",
            (flag("all", "List every workspace's, also of those that are gone."),),
            json=True,
            columns=("id", "path", "workspace"),
            changes=False,
        ),
        Command(
            "file restore",
            "Bring something back from the trash.",
            (
                argument("item", "Its id, or the path that it had."),
                option("to", "PATH", "Put it here instead."),
            ),
        ),
    ),
    Command(
        "file send",
        "Prompt an agent with a file, some of its lines or a hunk, and a comment.",
        (
            argument("recipient", "The session to prompt."),
            _PATH,
            argument("comment", "What to say about it."),
            option("lines", "A-B", "Quote these lines."),
            option("hunk", "H", "Quote this hunk, by its number or id."),
            *WHERE,
        ),
        palette=False,
    ),
)
