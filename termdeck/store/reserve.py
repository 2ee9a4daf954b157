"""A file that keeps some of the disk for the database, for when the rest is full. It blocks."""

import os
from contextlib import suppress
from pathlib import Path

_TO_OPEN = 256 << 10
"""Even reading needs a little room, and with no server nobody could reach the panes."""
_TO_SAVE = 2 << 20
"""The room for the changes that a stopping server still holds."""
_PIECE = 64 << 10
"""The file is written in pieces, since malloc would keep the memory of one large block for good."""


def keep_reserve(database: Path) -> None:
    reserve = _beside(database)
    with suppress(OSError):
        reserve.touch(mode=0o600)
        if (missing := _TO_OPEN + _TO_SAVE - reserve.stat().st_size) > 0:
            with reserve.open("ab") as file:
                # A file system that compresses would keep no room for bytes that repeat.
                for done in range(0, missing, _PIECE):
                    file.write(os.urandom(min(_PIECE, missing - done)))


def make_room_to_save(database: Path) -> None:
    reserve = _beside(database)
    with suppress(OSError):
        os.truncate(reserve, min(_TO_OPEN, reserve.stat().st_size))


def make_room_to_open(database: Path) -> None:
    _beside(database).unlink(missing_ok=True)


def _beside(database: Path) -> Path:
    return database.with_name("reserve")
