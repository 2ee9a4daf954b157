"""The one process: compose it, take commands and terminals, and take it apart again.

`__main__.py` takes the lock and starts the keeper. `serve.py` opens the database, starts the parts
that `parts.py` lists, recovers the sessions, and only then opens the control socket.

A connection to that socket (`control.py`) does one of two things. It runs one command from
`termdeck.commands` and gets its result, or it lends a terminal (`attachment.py`), on which
`termdeck.ui` draws until the client leaves. `http/` offers the same commands over HTTP.

The server owns no program, so it may stop at any moment. `upgrade.py` uses that: when termdeck's
files change, the server restarts itself, and its clients attach again.
"""
