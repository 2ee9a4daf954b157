"""Everything that sessions report, and the one way to answer what they ask.

A `Signal` (in `core/signal.py`) is news, or a request that waits for an answer. Whoever raises a
request gives `Signals.add` a function that delivers the answer, so the inbox knows nothing of
agents, screens or plans. Signals are stored, but those functions cannot be: after a restart, the
raiser finds its signal by the `origin` that it stored, and calls `Signals.reattach`.

    signals        Holds the signals, and emits `Raised` and `Resolved`.
    answers        `decide` is the one way in for keys, commands and rules. It lets one answer
                   through at a time, and records it only once its delivery is confirmed.
    policy/        The user's rules, which answer some approvals through that same `decide`.
    notifications  Tells the user of whatever the rules leave, if nobody is looking at its pane.
    notify_urls    Sends notices to URLs, by running `notify_process` as a child process.
"""
