"""Do long work beside the server's loop without keeping it from running."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_TURN_SECONDS = 0.0002
_BYTES_A_TURN = 1 << 14
_NICENESS = 10


def paced(items: Iterable[T]) -> Iterator[T]:
    """A busy thread gives up the interpreter lock only every 5 ms, unless it sleeps."""
    if threading.current_thread() is threading.main_thread():
        yield from items
        return
    due = time.perf_counter() + _TURN_SECONDS
    for item in items:
        if time.perf_counter() > due:
            time.sleep(0.00001)
            due = time.perf_counter() + _TURN_SECONDS
        yield item


def paced_records(output: bytes) -> Iterator[str]:
    """The records of `output`, each of which ends in a NUL."""
    return paced(_records(output))


def _records(output: bytes) -> Iterator[str]:
    start = 0
    while start < len(output):
        end = output.find(b"\0", start + _BYTES_A_TURN) + 1 or len(output)
        yield from os.fsdecode(output[start:end]).split("\0")[:-1]
        start = end


def lower_priority(pid: int) -> None:
    """Lower the priority of a program that takes every core. Give it its own Unix session too.

    Linux may share processor time out by session. In the server's, the program would use up the
    server's share however nice it is, and the server would then wait for its next turn.
    """
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, _NICENESS)
