"""Follow each running program: its state, its turns, its requests and its conversation.

`watches` gives each program a `Watch`. After output, a key or a report, the watch takes a look:
it gathers `WatchEvidence`, passes that to the pure function `decide`, and acts on its `Conclusion`.
Every delay and time limit is in `timing`, with its reason.

Each fact has one owner, which the other parts only read:

    reports    what the program says of itself      state     the verdict and the session's state
    screen     its title, and enlarging its screen   turn      whether a turn is open, and its end
    keys       what was typed lately                 identity  its job, agent and conversation
    signs      what `guess` goes by, for an agent that has only a `program`

A request reaches the inbox in one of three ways, and its answer goes back the same way:

    offers           The agent's channel brings it exactly. The answer goes through the channel.
    screen_requests  A dialog shows it, and the log may have its text. `dialog_keys` answers.
    open_questions   The same, for questions that do not block the agent.

All three hand a `Request` to `postings`, which makes the `Signal`. `marker_signals` and `stalls`
raise signals of their own. Nothing here knows which agent it has: a profile and a `Channel` say
all that differs.
"""
