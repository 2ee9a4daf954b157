"""A snapshot as bytes.

The format: a magic line with the version, a CRC-32 of the rest, then parts, each after its
length. The first part is JSON; the others are rows, the parser's bytes and scrollback blocks.
"""

import json
import zlib
from collections.abc import Iterator

from termdeck.core.errors import TermdeckError
from termdeck.terminal.blocks import HistoryBlock, PackedRows, pack_rows, unpack_rows
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.jump import RawLines
from termdeck.terminal.state import ScreenSettings, ScreenSnapshot

_MAGIC = b"termdeck screen 2\n"
_READABLE = (b"termdeck screen 1\n", _MAGIC)
"""Version 2 only adds the marks of a shell's prompts."""


def encode_snapshot(snapshot: ScreenSnapshot) -> bytes:
    """Safe in a thread: the scrollback is bytes already, and zlib lets go of the GIL."""
    blocks = [
        (block.columns, block.weight, block.pen if isinstance(block, RawLines) else None)
        for block in snapshot.blocks
    ]
    screens = snapshot.rows, snapshot.covered_rows, snapshot.held_rows, snapshot.recent_rows
    parts = [
        json.dumps({"settings": snapshot.settings._asdict(), "blocks": blocks}).encode(),
        *map(pack_rows, screens),
        snapshot.pending,
        snapshot.backlog,
        *(block.data for block in snapshot.blocks),
    ]
    body = b"".join(piece for part in parts for piece in (len(part).to_bytes(4), part))
    return b"".join((_MAGIC, zlib.crc32(body).to_bytes(4), body))


def _parts(body: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(body):
        start = end + 4
        end = start + int.from_bytes(body[end:start])
        yield body[start:end]


def _decode(body: bytes) -> ScreenSnapshot:
    head, rows, covered, held, recent, pending, backlog, *stored = _parts(body)
    header = json.loads(head)
    blocks: list[HistoryBlock] = [
        PackedRows(data, columns, weight) if pen is None else RawLines(data, columns, weight, pen)
        for data, (columns, weight, pen) in zip(stored, header["blocks"], strict=True)
    ]
    return ScreenSnapshot(
        ScreenSettings(**header["settings"]),
        unpack_rows(rows),
        unpack_rows(covered),
        unpack_rows(held),
        unpack_rows(recent),
        blocks,
        pending,
        backlog,
    )


def restore_terminal(data: bytes, scrollback: int) -> Terminal:
    checksum, body = data[len(_MAGIC) : len(_MAGIC) + 4], data[len(_MAGIC) + 4 :]
    try:
        if data.startswith(_READABLE) and checksum == zlib.crc32(body).to_bytes(4):
            return Terminal.from_snapshot(_decode(body), scrollback)
    except (ValueError, TypeError, LookupError, zlib.error):
        pass
    raise TermdeckError(
        "The saved screen is damaged or from another version: replay the output log instead."
    )
