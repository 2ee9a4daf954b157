"""Read a file as text, or say what it is instead."""

import os
import stat
from pathlib import Path

from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.workspace.files.names import explained, relative, shown

MOST_BYTES = 4 << 20
_START_BYTES = 64 << 10


def read_text(root: Path, given: str) -> str:
    return decode(read_bytes(root, given), shown(relative(root, given)))


def read_start(root: Path, given: str) -> tuple[str, int]:
    """Its text, or the first lines of one that is too large, and how many bytes are left out."""
    name, path, size = _plain_file(root, given)
    if size <= MOST_BYTES:
        return read_text(root, given), 0
    with explained("read", name), path.open("rb") as file:
        start = file.read(_START_BYTES)
    if b"\0" in start:
        raise TermdeckError(f"{shown(name)} is a binary file of {size:,} bytes")
    return start.decode("utf-8-sig", "replace"), size - len(start)


def read_bytes(root: Path, given: str) -> bytes:
    name, path, size = _plain_file(root, given)
    if size > MOST_BYTES:
        raise TermdeckError(
            f"{shown(name)} has {size:,} bytes; a file over {MOST_BYTES >> 20} MiB is not shown"
        )
    with explained("read", name):
        return path.read_bytes()


def _plain_file(root: Path, given: str) -> tuple[str, Path, int]:
    """Its name in the workspace, its real path, and its size."""
    name = relative(root, given)
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        raise TermdeckError(f"{shown(name)} is a link to {shown(path)}, outside the workspace")
    with explained("read", name):
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            kind = "folder" if path.is_dir() else "pipe, socket or device"
            raise TermdeckError(f"{shown(name)} is a {kind}, not a file")
    return name, path, found.st_size


def lines_of(text: str) -> list[str]:
    """Numbered as git and editors number them: only a line feed ends a line."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def stamp(path: Path) -> tuple[int, ...]:
    """Differs whenever the file does."""
    try:
        found = path.stat()
    except OSError:
        return ()
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
