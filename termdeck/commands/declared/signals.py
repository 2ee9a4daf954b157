from termdeck.commands.declaration import SESSION, Command, argument, flag, option

_REQUEST = argument(
    "request",
    "The session that is waiting. To be sure of answering one exact request, give "
    "its id from `termdeck signals` instead.",
)

COMMANDS = (
    Command(
        "signals",
        "List what sessions have reported, oldest first.",
        (flag("pending", "List only the requests that wait for an answer."),),
        json=True,
        columns=("id", "name", "kind", "pending", "project", "label", "text"),
        changes=False,
        anywhere=True,
        owns_id=True,
        spans=True,
        examples=("signals --pending",),
    ),
    Command(
        "approve",
        "Approve a request once.",
        (
            _REQUEST,
            flag(
                "always",
                "Also approve such requests from now on. The `always` field of `termdeck "
                "signals --json` says what that covers.",
            ),
        ),
        examples=("approve api",),
    ),
    Command(
        "deny",
        "Deny a request, reject an agent's proposed plan, or dismiss a question.",
        (_REQUEST, option("reason", "TEXT", "Tell the agent what to do instead.")),
        examples=("deny api --reason 'Use the staging database'",),
    ),
    Command(
        "answer",
        "Answer a question.",
        (
            _REQUEST,
            argument(
                "text",
                "A choice's label or number, several numbers such as `1,3`, or your own words.",
            ),
        ),
        examples=("answer api 2", "answer api 'Use PostgreSQL'"),
    ),
    Command(
        "explain",
        "Explain why termdeck shows a session in its current state.",
        (SESSION,),
        json=True,
        palette=False,
        changes=False,
        examples=("explain api",),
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
