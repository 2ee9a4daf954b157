"""Read a session's output log. This needs neither the keeper nor the server.

A log is a run of frames (see `protocol` for their kinds), cut into segments. A segment is named
after the offset of its first byte, as 16 hex digits plus `.log`. Any segment but the last is
finished, and another process may replace it by a gzip file of the same name plus `.gz`: write
that under a temporary name, rename it, then delete the plain one.
"""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from termdeck.core.wire import HEADER
from termdeck.keeper.segments import segments

GAP = 0
"""The kind of a record that stands for output that was rotated away or never written."""


class Record(NamedTuple):
    kind: int
    payload: bytes
    end: int
    """The offset of the next record."""


def read_log(folder: Path, start: int = 0, stop: int | None = None) -> Iterator[Record]:
    """Yield the records from offset `start`, where one begins, up to `stop` or the log's end."""
    position = start
    found = segments(folder)
    for index, (first, path) in enumerate(found):
        if index + 1 < len(found) and found[index + 1][0] <= position:
            continue
        if stop is not None and first >= stop:
            break
        if first > position:
            position = first
            yield Record(GAP, b"", position)
        for record in _records(path, first, position):
            if stop is not None and record.end > stop:
                return
            position = record.end
            yield record
    if stop is not None and position < stop:
        yield Record(GAP, b"", stop)


def _records(path: Path, first: int, position: int) -> Iterator[Record]:
    data = _contents(path, position - first)
    start = 0
    while start + HEADER.size <= len(data):
        kind, length = HEADER.unpack_from(data, start)
        end = start + HEADER.size + length
        # A power cut can leave a torn record, or a tail of zeros.
        if end > len(data) or kind == GAP:
            return
        yield Record(kind, data[start + HEADER.size : end], position + end)
        start = end


def _contents(path: Path, skip: int) -> bytes:
    """The segment from byte `skip` on. It may have been compressed or rotated since the listing."""
    for candidate in (path, path.with_name(path.name + ".gz")):
        try:
            with (
                gzip.open(candidate) if candidate.suffix == ".gz" else candidate.open("rb") as file
            ):
                file.seek(skip)
                return file.read()
        except (OSError, EOFError, zlib.error):
            continue
    return b""
