from termdeck.commands.declaration import SESSION, Command, argument, flag, option

_REQUEST = argument("request", "A session, or a signal's id, which pins the exact request.")

COMMANDS = (
    Command(
        "signals",
        "List what sessions have reported, oldest first.",
        (flag("pending", "Only those that wait for an answer."),),
        json=True,
        columns=("id", "name", "kind", "pending", "project", "label", "text"),
        changes=False,
        anywhere=True,
        owns_id=True,
        spans=True,
    ),
    Command(
        "approve",
        "Approve a request once.",
        (_REQUEST, flag("always", "Also approve what the signal's `always` covers.")),
    ),
    Command(
        "deny",
        "Deny a request, send a plan back, or dismiss a question.",
        (_REQUEST, option("reason", "TEXT", "Tell the agent what to do instead.")),
    ),
    Command(
        "answer",
        "Answer a question.",
        (
            _REQUEST,
            argument("text", "A choice's label or number, several as `1,3`, or your own words."),
        ),
    ),
    Command(
        "explain",
        "Say which evidence decided a session's state.",
        (SESSION,),
        json=True,
        palette=False,
        changes=False,
    ),
    Command(
        "hook",
        "Wait for the answer to an agent's request.",
        (
            argument("payload", "What the agent gave its hook."),
            option("id", "ID", "The same each time that one hook asks."),
        ),
        needs="running-server",
        hidden=True,
        local=True,
    ),
)
