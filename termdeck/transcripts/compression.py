"""Compress the finished segments of the sessions' output logs."""

import fcntl
import gzip
import os
import shutil
from contextlib import suppress
from pathlib import Path

from termdeck.keeper.segments import segments

_LEVEL = 4


def compress_logs(sessions: Path) -> None:
    """A segment that cannot be compressed now, on a full disk say, stays as it is."""
    for folder in sessions.glob("*/"):
        with suppress(OSError):
            for segment in uncompressed(folder):
                _compress(segment)


def uncompressed(folder: Path) -> list[Path]:
    return [segment for _, segment in segments(folder)[:-1] if segment.suffix == ".log"]


def _compress(segment: Path) -> None:
    draft = segment.with_suffix(".compressing")
    with segment.open("rb") as raw:
        # The lock lets every indexer use one draft name, so a killed one leaves no litter.
        fcntl.flock(raw, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                with gzip.GzipFile("", "wb", _LEVEL, file) as packed:
                    shutil.copyfileobj(raw, packed)
                file.flush()
                os.fsync(file.fileno())
            if segment.exists():
                draft.replace(f"{segment}.gz")
                segment.unlink()
        finally:
            draft.unlink(missing_ok=True)
