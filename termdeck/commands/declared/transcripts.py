from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"transcript": "Read, search and export conversations, offline."}

_NAMING = "An open or closed session, a conversation's id, or the start of that id."
_TRANSCRIPT = argument("transcript", _NAMING)
_FILTERS = (
    option(
        "project",
        "PROJECT",
        "Take only this project's transcripts. Give its name or folder, or any folder above.",
    ),
    option("agent", "AGENT", "Take only this agent's transcripts."),
    option(
        "since",
        "WHEN",
        "Begin at this day or time, such as `2026-03-01` or `today`, or this long ago, "
        "such as `3h`, `2d` or `1w`.",
    ),
    option("until", "WHEN", "End at this time, or at the end of this day."),
)

COMMANDS = (
    Command(
        "transcript list",
        "List the transcripts, the most recently active first.",
        (*_FILTERS, option("limit", "N", "List at most this many.", "int")),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        owns_id=True,
        spans=True,
        examples=("transcript list --agent claude --since 2d",),
    ),
    Command(
        "transcript show",
        "Show a transcript. At a terminal it opens in a pager, and into a pipe it is plain text.",
        (
            _TRANSCRIPT,
            flag("full", "Show tool calls and thinking in full. Output into a pipe always does."),
        ),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        owns_id=True,
        examples=("transcript show api",),
    ),
    Command(
        "transcript search",
        "Find the messages and tool calls that hold all these words, the latest first.",
        (
            argument(
                "words",
                "The words to find. Double quotes make a phrase, and no other character is "
                "special.",
                many=True,
            ),
            *_FILTERS,
            option("limit", "N", "List at most this many hits. The default is 50.", "int"),
        ),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        owns_id=True,
        spans=True,
        examples=("transcript search '\"connection refused\"' postgres --since 1w",),
    ),
    Command(
        "transcript export",
        "Write a transcript as markdown or JSON.",
        (
            _TRANSCRIPT,
            option("format", "FORMAT", "The default is markdown.", choices=("markdown", "json")),
            option(
                "output",
                "FILE",
                "Write to this file, which must not exist. A name that ends in .json selects JSON.",
                "path",
            ),
        ),
        needs="nothing",
        palette=False,
        heavy=True,
        examples=("transcript export api --output api.md",),
    ),
    Command(
        "transcript forget",
        "Erase a conversation's text from all of termdeck's files. The agent's own log stays.",
        (
            argument("transcript", _NAMING, required=False),
            option(
                "older_than",
                "DAYS",
                "Forget every transcript that has been inactive for this many days.",
                "float",
            ),
        ),
        needs="nothing",
        json=True,
        palette=False,
        anywhere=True,
        examples=("transcript forget api", "transcript forget --older-than 90"),
    ),
    Command(
        "transcript resume",
        "Resume a conversation, even one that never ran in termdeck, and print the session's id.",
        (_TRANSCRIPT, option("cwd", "DIR", "Resume it in this folder.", "path")),
        palette=False,
        owns_id=True,
        examples=("transcript resume 5d1c",),
    ),
    Command(
        "transcript fork",
        "Open a copy of a conversation in a new pane, and print the session's id.",
        (_TRANSCRIPT,),
        palette=False,
        owns_id=True,
        examples=("transcript fork api",),
    ),
    Command(
        "transcript erase",
        "Have the server erase what it quotes of the conversations that are being forgotten.",
        (argument("quotes", "Where those are, as JSON."),),
        needs="running-server",
        hidden=True,
        palette=False,
        local=True,
    ),
    Command(
        "transcript changed",
        "Tell the server that another process has written to the index.",
        needs="running-server",
        hidden=True,
        palette=False,
        local=True,
    ),
)
