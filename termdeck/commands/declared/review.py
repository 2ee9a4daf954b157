from termdeck.commands.declaration import Command, argument, option
from termdeck.commands.declared.checkpoints import WHERE

GROUPS = {"review": "Comment on an agent's changes, and hand it the comments or a conflict."}

_ID = argument("id", "A comment's number, from `termdeck review list`.", "int")
_TO = option("to", "SESSION", "Give it to this agent, not to the one that made the changes.")

COMMANDS = (
    Command(
        "review comment",
        "Comment on a file or on some of its lines, and print the comment's number.",
        (
            argument("path", "The file."),
            argument("text", "The comment."),
            option("line", "N", "The line that it is about, or the first of them.", "int"),
            option("last", "N", "The last of the lines.", "int"),
            *WHERE,
        ),
        palette=False,
        owns_id=True,
    ),
    Command(
        "review list",
        "List the comments that have not reached an agent yet.",
        json=True,
        columns=("id", "workspace", "place", "status", "text"),
        changes=False,
        palette=False,
        anywhere=True,
        owns_id=True,
    ),
    Command(
        "review edit",
        "Replace a comment's text.",
        (_ID, argument("text", "New text.")),
        palette=False,
        anywhere=True,
    ),
    Command("review drop", "Drop a comment.", (_ID,), palette=False, anywhere=True),
    Command(
        "review send",
        "Give a workspace's comments to its agent as one prompt, queued if the agent is busy.",
        (
            option("only", "ID", "Send this comment, of any workspace.", "int", many=True),
            _TO,
            *WHERE,
        ),
        palette=False,
    ),
    Command(
        "review conflict",
        "Ask a workspace's agent to resolve and stage the files that are in conflict.",
        (_TO, *WHERE),
        palette=False,
    ),
)
