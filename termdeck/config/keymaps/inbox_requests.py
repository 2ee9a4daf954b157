from termdeck.config.keymap import Mode, bind

SIGNALS = Mode(
    "signals",
    "On a signal, in the inbox or the sidebar",
    (
        bind("approve", "y", "Approve it once, or send the ticked choices", "once"),
        bind(
            "always", "a", "Always approve such requests, after showing what that covers", "always"
        ),
        bind("deny", "n", "Deny it, or dismiss the question", "no"),
        bind("reason", "r", "Deny it, and say what to do instead", "reason"),
        *(bind(f"choice-{n}", str(n), f"Answer with choice {n}, or tick it") for n in range(1, 10)),
        bind("answer", "i", "Type an answer", "type"),
        bind("details", "space", "Show all of it in the inbox, or its next page there", "review"),
        bind("open", "enter", "Go to its pane", "pane"),
    ),
)

INBOX = Mode(
    "inbox",
    "In the inbox",
    (
        bind("find", "/", "Find a request by its session or text"),
        bind(
            "jump",
            "b c d f h l m o p s t u v w x z B C D E F H L M O P S T U V W X Z",
            "Go to the request that has this letter",
        ),
    ),
)

MODES = (SIGNALS, INBOX)
