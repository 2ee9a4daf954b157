"""Write a file so that a crash leaves no half of it, and take turns with other processes."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def replace_file(path: Path, content: bytes, *, durable: bool = False, mode: int = 0o666) -> None:
    """Replace it by a rename. It keeps its permissions; `mode` is for a new file.

    The draft's name is fixed, so that the next write clears what a killed one left. Only one
    process at a time may therefore write `path`. With `durable`, it survives a power cut.
    """
    draft = path.with_name(f".{path.name}.termdeck")
    draft.unlink(missing_ok=True)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if durable:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def holding_lock(path: str | Path) -> Iterator[None]:
    """Wait for the lock file `path`, and hold it meanwhile."""
    with open(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def sqlite_uri(path: Path, mode: str) -> str:
    """Opens a database without creating it. `as_uri` imports an HTTP client from Python 3.14 on."""
    escaped = str(path.absolute()).replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return f"file://{escaped}?mode={mode}"
