"""The small process that owns every pty, so that programs outlive the server.

The keeper (`keeper.py`) runs one loop and does not interpret what programs print. It appends
that to the session's log (`log_writer.py`), and then sends it to the server with its offset
(`outflow.py`), at a pace that saves wake-ups (`pacing.py`).
A server that was away reads the rest from the log (`log_reader.py`). An exit status is kept until a
server says that it has stored it. Environments are kept in memory only, since they hold secrets.

`link.py` is the server's end of the socket, and `protocol.py` is what they say to each other.

A keeper is never restarted, because its programs would end with it. So it imports all that it needs
as it starts, and a server must work with the keeper of every earlier release (`version_1.py`).
"""
