"""Read a file as text, or say what it is instead."""

import os
import stat
from pathlib import Path

from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.workspace.files.names import explained, relative, shown

MOST_BYTES = 4 << 20


def read_text(root: Path, given: str) -> str:
    return decode(read_bytes(root, given), shown(relative(root, given)))


def read_bytes(root: Path, given: str) -> bytes:
    name = relative(root, given)
    path = Path(os.path.realpath(root / name))
    if not path.is_relative_to(root):
        raise TermdeckError(f"{shown(name)} is a link to {shown(path)}, outside the workspace")
    with explained("read", name):
        found = path.stat()
        if not stat.S_ISREG(found.st_mode):
            kind = "folder" if path.is_dir() else "pipe, socket or device"
            raise TermdeckError(f"{shown(name)} is a {kind}, not a file")
        if found.st_size > MOST_BYTES:
            raise TermdeckError(
                f"{shown(name)} has {found.st_size:,} bytes; "
                f"a file over {MOST_BYTES >> 20} MiB is not shown"
            )
        return path.read_bytes()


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
