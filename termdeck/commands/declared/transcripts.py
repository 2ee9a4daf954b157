from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"transcript": "Read, search and export conversations, offline."}

_NAMING = "A session, open or closed, or a conversation's id or the start of one."
_TRANSCRIPT = argument("transcript", _NAMING)
_FILTERS = (
    option(
        "project", "PROJECT", "Only this project's, by name or folder, or those under a folder."
    ),
    option("agent", "AGENT", "Only this agent's."),
    option("since", "WHEN", "From a day or time (2026-03-01, today), or an age (3h, 2d, 1w)."),
    option("until", "WHEN", "Up to a time, or the end of a day."),
)

COMMANDS = (
    Command(
        "transcript list",
        "List the transcripts, the most recently active first.",
        (*_FILTERS, option("limit", "N", "At most this many.", "int")),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        owns_id=True,
        spans=True,
    ),
    Command(
        "transcript show",
        "Read a transcript: paged on a terminal, as plain text into a pipe.",
        (_TRANSCRIPT, flag("full", "Unfold tool calls and thinking, as a pipe always does.")),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        owns_id=True,
    ),
    Command(
        "transcript search",
        "Find the messages and tool calls that hold all these words, the latest first.",
        (
            argument("words", "Double quotes make a phrase. No other sign is special.", many=True),
            *_FILTERS,
            option("limit", "N", "At most this many hits; the default is 50.", "int"),
        ),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        anywhere=True,
        owns_id=True,
        spans=True,
    ),
    Command(
        "transcript export",
        "Write a transcript as markdown or JSON.",
        (
            _TRANSCRIPT,
            option("format", "FORMAT", "By default markdown.", choices=("markdown", "json")),
            option("output", "FILE", "A new file to write; a name in .json implies JSON.", "path"),
        ),
        needs="nothing",
        palette=False,
        heavy=True,
    ),
    Command(
        "transcript forget",
        "Erase a conversation's words from all of termdeck's files. The agent's own log stays.",
        (
            argument("transcript", _NAMING, required=False),
            option("older_than", "DAYS", "All that have been still for this long.", "float"),
        ),
        needs="nothing",
        json=True,
        palette=False,
        anywhere=True,
    ),
    Command(
        "transcript resume",
        "Go on with a conversation, also one that was never in termdeck; print the session's id.",
        (_TRANSCRIPT, option("cwd", "DIR", "Go on in this folder.", "path")),
        palette=False,
        owns_id=True,
    ),
    Command(
        "transcript fork",
        "Open a copy of a conversation in a new pane, and print the session's id.",
        (_TRANSCRIPT,),
        palette=False,
        owns_id=True,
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
