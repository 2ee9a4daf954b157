"""The locks by which one server and one keeper own a data folder, and who holds them.

A holder leaves a note with its pid, its host and its lock file's inode. The note is outside the
folder of locks and sockets, so that the holder can still be found when that folder is deleted.
"""

import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from termdeck.core.paths import private_folder

MEND_SIGNAL = signal.SIGURG
"""Asks a holder to put its lock file and socket back. Any other process ignores it."""
_MEND_SECONDS = 2.0


def is_locked(path: Path) -> bool:
    """This test holds the lock for an instant, which is why `take_lock` tries several times."""
    _await_deleted_lock(path)
    descriptor = _try_lock(path)
    if descriptor is not None:
        os.close(descriptor)
    return descriptor is None


def take_lock(path: Path) -> int | None:
    """Lock `path` for good and return the descriptor, unless another process keeps it."""
    _await_deleted_lock(path)
    return _insist(path)


def claim(path: Path, descriptor: int) -> None:
    """Note that this process holds the lock. If its file was deleted, lock a new one."""
    if _inode(path) != os.fstat(descriptor).st_ino and (new := _insist(path)) is not None:
        os.dup2(new, descriptor, inheritable=False)
        os.close(new)
    with suppress(OSError):  # On a full disk, the lock works without its note.
        _note(path).touch(mode=0o600)
        _note(path).write_text(f"{os.getpid()} {os.fstat(descriptor).st_ino} {os.uname().nodename}")


def noted_holder(path: Path) -> tuple[int, int, str]:
    """The pid, inode and host of the last process that claimed the lock, or zeros."""
    try:
        pid, inode, host = _note(path).read_text().split(" ", 2)
        return int(pid), int(inode), host
    except (OSError, ValueError):
        return 0, 0, ""


def ask_to_mend(path: Path) -> bool:
    """Returns whether there was a process to ask."""
    with suppress(OSError):
        if (pid := noted_holder(path)[0]) > 0:
            os.kill(pid, MEND_SIGNAL)
            return True
    return False


def _await_deleted_lock(path: Path) -> None:
    """A deleted lock looks free, and a second server or keeper would start beside its holder."""
    inode = noted_holder(path)[1]
    if not inode or inode == _inode(path) or not ask_to_mend(path):
        return
    deadline = time.monotonic() + _MEND_SECONDS
    while noted_holder(path)[1] != _inode(path):
        if time.monotonic() > deadline:  # That pid is some other program's by now.
            _note(path).unlink(missing_ok=True)
            return
        time.sleep(0.01)


def _insist(path: Path) -> int | None:
    for _ in range(10):
        if (descriptor := _try_lock(path)) is not None:
            return descriptor
        time.sleep(0.01)
    return None


def _try_lock(path: Path) -> int | None:
    """Lock `path` until the returned descriptor closes; None when another process holds it."""
    private_folder(path.parent)
    descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def _note(path: Path) -> Path:
    return path.parent.with_name(f"{path.stem}.pid")


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
