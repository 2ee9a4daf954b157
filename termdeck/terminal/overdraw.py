"""A shortcut for full-screen programs: skip a row that is drawn again later in the same read."""

import re

from termdeck.terminal.parser import run
from termdeck.terminal.plain_output import is_plain, line_shape, pen_after
from termdeck.terminal.screen import Screen

LEAST_BYTES = 4096
# The end of one row and the start of another. What lies between two replaces a whole row.
_NEXT_ROW = re.compile(rb"\x1b\[0?K\x1b\[([0-9]{1,4})(?:;1)?H")


def _stays_on_its_row(text: bytes, columns: int) -> bool:
    shape = line_shape(text)
    return (shape if isinstance(shape, int) else len(shape)) < columns


def run_skipping(screen: Screen, data: bytes) -> None:
    """Has the same result as `run`."""
    parts = _NEXT_ROW.split(data)
    numbers, texts = parts[1:-2:2], parts[2:-1:2]
    unseen = set(numbers)
    first_kept = len(numbers)
    while unseen:
        first_kept -= 1
        unseen.discard(numbers[first_kept])
    columns = screen.columns
    if (
        not first_kept
        # The separator keeps the end of one text from completing a sequence with the next.
        or not is_plain(joined := b"~".join(texts))
        or not all(_stays_on_its_row(text, columns) for text in texts if len(text) >= columns)
    ):
        run(screen, data)
        return
    run(screen, parts[0] + b"\x1b[K")
    skipped_bytes = sum(map(len, texts[:first_kept])) + first_kept
    screen.pen = pen_after(screen.pen, joined[:skipped_bytes])
    kept = parts[1 + 2 * first_kept :]
    rows = [b"\x1b[%sH%s" % row for row in zip(kept[::2], kept[1::2], strict=True)]
    run(screen, b"\x1b[K".join(rows))
