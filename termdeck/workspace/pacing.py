"""Go through long outputs in a thread without keeping the server's loop from running."""

import os
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_ITEMS_A_TURN = 100
_BYTES_A_TURN = 1 << 15


def paced(items: Iterable[T]) -> Iterator[T]:
    """A busy thread gives up the interpreter lock only every 5 ms, unless it sleeps."""
    for count, item in enumerate(items, 1):
        if not count % _ITEMS_A_TURN:
            time.sleep(0.00001)
        yield item


def paced_records(output: bytes) -> Iterator[str]:
    """The records of `output`, each of which ends in a NUL."""
    start = 0
    while start < len(output):
        end = output.find(b"\0", start + _BYTES_A_TURN) + 1 or len(output)
        yield from paced(os.fsdecode(output[start:end]).split("\0")[:-1])
        start = end
