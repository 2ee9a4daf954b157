"""Append to a session's output log. `log_reader` describes the format."""

import os
from contextlib import suppress
from pathlib import Path

from termdeck.core.paths import private_folder
from termdeck.core.wire import frame
from termdeck.keeper.segments import segment_path, segments

_LARGEST_SEGMENT = 4 << 20


class LogWriter:
    """Keeps about `limit` bytes on disk. A failed write leaves a gap, and stops no program."""

    def __init__(self, folder: Path, limit: int, least_offset: int = 0) -> None:
        self._folder = folder
        self._limit = limit
        self._segment_size = min(_LARGEST_SEGMENT, limit // 4)
        self._descriptor: int | None = None
        self._segment_start = 0
        self.offset = least_offset
        self.failure = ""
        """Why the last write failed."""
        for first, path in segments(folder)[-1:]:
            self.offset = max(least_offset, first + path.stat().st_size)

    def append(self, kind: int, payload: bytes | bytearray) -> None:
        record = frame(kind, payload)
        try:
            if self._descriptor is None or self.offset - self._segment_start >= self._segment_size:
                self._descriptor = self._next_segment()
            written = os.write(self._descriptor, record)
            while written < len(record):
                written += os.write(self._descriptor, record[written:])
            self.failure = ""
        except OSError as error:
            self.failure = error.strerror or "write failed"
            self.close()
            # On a full disk every record would otherwise leave an empty file behind.
            if self._segment_start == self.offset:
                with suppress(OSError):
                    segment_path(self._folder, self.offset).unlink()
        self.offset += len(record)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _next_segment(self) -> int:
        self.close()
        room = self._limit - self._segment_size
        for _, path in reversed(segments(private_folder(self._folder))):
            with suppress(FileNotFoundError):
                room -= path.stat().st_size
                if room < 0:
                    path.unlink()
        self._segment_start = self.offset
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        return os.open(segment_path(self._folder, self.offset), flags, 0o600)
