from termdeck.commands.declaration import SESSION, Command, argument, flag

_REQUEST = argument("request", "A session, or a signal's id, which pins the exact request.")

COMMANDS = (
    Command(
        "signals",
        "List what sessions have reported, oldest first.",
        (flag("pending", "Only those that wait for an answer."),),
        json=True,
        columns=("id", "name", "kind", "pending", "text"),
        changes=False,
    ),
    Command(
        "approve",
        "Approve a request once.",
        (_REQUEST, flag("always", "Also approve what the signal's `always` covers.")),
    ),
    Command("deny", "Deny a request, or dismiss a question.", (_REQUEST,)),
    Command(
        "answer",
        "Answer a question.",
        (_REQUEST, argument("text", "A choice's label or number, or your own words.")),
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
        (argument("payload", "What the agent gave its hook."),),
        needs="running-server",
        hidden=True,
    ),
)
