"""What is recorded as turns pass: checkpoints, transcripts, usage and the event log.

`termdeck.watch` finds out when a turn starts and ends, and emits `TurnStarted` and `TurnEnded`. The
parts here listen to those and to the sessions' output, and decide when to record something. The
work itself is done by the packages below, which know nothing of a running server.

- `checkpoints/` snapshots a workspace before and after each turn, through `termdeck.checkpoints`.
- `transcripts/` has agents' logs and programs' output indexed, through `termdeck.transcripts`.
- `meter/` follows each agent's cost, context and usage windows, and fills the ledger.
- `usage.py` adds CPU and memory from `sampling.py` to the meter's figures.
- `progress.py` keeps what each agent was asked and is doing, for the sidebar and the overview.
- `event_log.py` keeps what has happened, as JSON for `termdeck events` and the HTTP API.
- `event_hooks.py` runs the user's own commands on those events.

Recording must never delay a key, so it runs in threads and child processes, and waits for a calm
moment where it can.
"""
