from termdeck.commands.declaration import Command, argument, option
from termdeck.commands.declared.checkpoints import WHERE

GROUPS = {"review": "Comment on an agent's changes, and send it the comments."}

_ID = argument("id", "A comment's number, from `termdeck review list`.", "int")
_TO = option("to", "SESSION", "Send it to this agent instead of the one that made the changes.")

COMMANDS = (
    Command(
        "review comment",
        "Comment on a file or on some of its lines, and print the comment's number.",
        (
            argument("path", "The file."),
            argument("text", "The comment."),
            option(
                "line",
                "N",
                "The line that the comment is about, or the first line of a range.",
                "int",
            ),
            option("last", "N", "The last line of the range.", "int"),
            *WHERE,
        ),
        palette=False,
        owns_id=True,
        examples=("review comment src/cart.py 'Use Decimal here' --line 12",),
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
        examples=("review list",),
    ),
    Command(
        "review edit",
        "Replace a comment's text.",
        (_ID, argument("text", "The new text.")),
        palette=False,
        anywhere=True,
        examples=("review edit 3 'Use Decimal, and round once'",),
    ),
    Command(
        "review drop",
        "Drop a comment.",
        (_ID,),
        palette=False,
        anywhere=True,
        examples=("review drop 3",),
    ),
    Command(
        "review send",
        "Give a workspace's comments to its agent as one prompt, queued if the agent is busy.",
        (
            option(
                "only",
                "ID",
                "Send only this comment. It may belong to any workspace.",
                "int",
                many=True,
            ),
            _TO,
            *WHERE,
        ),
        palette=False,
        examples=("review send",),
    ),
    Command(
        "review conflict",
        "Ask a workspace's agent to resolve and stage the files that are in conflict.",
        (_TO, *WHERE),
        palette=False,
        examples=("review conflict --to api",),
    ),
)
