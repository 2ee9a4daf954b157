"""The one process: compose it, take commands and terminals, and take it apart again.

`__main__.py` takes the lock and starts the keeper. `serve.py` opens the log, the settings and the
database. `running.py` starts the parts that `parts.py` lists, recovers the sessions, and only then
opens the control socket, so nothing can arrive before every part listens.

A connection to that socket (`control.py`) does one of two things. It runs one command from
`termdeck.commands` and gets its result, or it lends a terminal (`attachment.py`), on which
`termdeck.ui` draws until the client leaves. `http/` offers the same commands over HTTP.

The server owns no program, so it may stop at any moment. `upgrade.py` uses that: when termdeck's
files change, the server restarts itself, and its clients attach again.
"""
