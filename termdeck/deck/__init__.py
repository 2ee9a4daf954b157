"""The kernel: sessions and their lifecycle, their output, the tabs, and events.

`Deck` holds what everything shares: settings, the store, the link to the keeper, the sessions and
the tabs. All else in the server is a part, a class that is made once with the deck.

The kernel imports nothing that is built on it. It emits events (`session_events.py`,
`turn_events.py`, `events.py`), and the parts above listen. Where one of them must delay or refuse
something, it adds a function to a list: `Deck.before_prompt`, `Deck.before_answer`,
`Deck.settings_checks` or `Sessions.input_guards`.

To read it, go in this order:

- `session.py`, `sessions.py`: one session, and all of them.
- `lifecycle.py`: the only code that starts, ends and closes a session. `launching.py` and
  `environment.py` work out what it runs, in a container (`containers/`) or a new worktree
  (`worktrees.py`) if that was asked for. `sleeping.py` puts one to sleep, and `moves.py` says which
  stage may follow which.
- `hangup.py`, `processes.py`: which processes go when a program is ended.
- `programs.py`, `output.py`: what the keeper reports, and how bytes reach a screen.
- `snapshots.py`, `replay.py`, `recovery.py`: how a new server takes over from the last one.
- `resume.py`, `restore/`: what to run when a session has to start again.
- `tiling.py`, `tabs.py`, `placement.py`: where panes are.

Everything runs on one asyncio loop, and nothing may block it. The database has its own thread
(`store_thread.py`). A module or function that says "it blocks" is called through a thread.
"""
