"""The files that an output log is cut into."""

import os
from pathlib import Path


def segment_path(folder: Path, offset: int) -> Path:
    return folder / f"{offset:016x}.log"


def segments(folder: Path) -> list[tuple[int, Path]]:
    """Each segment's first offset and file, oldest first."""
    try:
        names = sorted(os.listdir(folder))
    except FileNotFoundError:
        return []
    found: dict[int, Path] = {}
    for name in names:
        if name[16:] in (".log", ".log.gz") and not name[:16].strip("0123456789abcdef"):
            found.setdefault(int(name[:16], 16), folder / name)
    return list(found.items())
