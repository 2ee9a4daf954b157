"""What the server and the keeper say to each other, beyond JSON messages.

A keeper outlives upgrades, so a server speaks every older VERSION: add to this, never change it.

The keeper greets with `{version, pid, programs}`. A request is `{op, ref, ...}` and is answered by
`{ref, ...}` or `{ref, error}`. The keeper also sends `{event, handle, ...}`.
"""

import struct

VERSION = 2
"""2 added the requests `hold`, `held`, `revive` and `ping`.

`pace` came later, with no new number: a keeper that refuses it only costs more CPU.
"""

# Records, in a log and (behind a POSITION) on the socket.
OUTPUT = 16
RESIZE = 17
"""The payload is a SIZE."""
DIVIDER = 18
"""Another program takes over the session. The payload is a note for the user."""

# From the server.
INPUT = 32
"""A HANDLE, then the bytes to type."""
CONSUMED = 33
"""A POSITION up to which the server has read."""

HANDLE = struct.Struct("!I")
POSITION = struct.Struct("!IQ")
"""A program's handle, and the log offset at which a record ends."""
SIZE = struct.Struct("!HH")
"""Columns and lines."""

WINDOW = 512 << 10
"""How far a program may run ahead of a connected server before it is held back."""
INPUT_LIMIT = 32 << 20
"""How much typed input may wait for a program that does not read it."""
