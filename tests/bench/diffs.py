"""What a diff of 50,000 lines costs the server's loop.

    python -m tests.bench.diffs

It exits 1 if a key costs over 1.5 times as much as in 500 lines, or if opening the diff holds the
loop for over a fifth of the time that it takes.
"""

import asyncio
import gc
import sys
import time
from pathlib import Path

import urwid

from termdeck.terminal.keyboard import key_named
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile
from tests.ui.stand_in import stand_in_client

FEW, MANY = 500, 50_000
MOST_GROWTH, MOST_HELD = 1.5, 0.2
ROUNDS = 3
SIZE = (200, 50)
KEYS = ["pagedown"] * 4 + ["down"] * 60 + ["n"] * 5 + ["pageup"] * 4 + ["up"] * 27


def patch_of(lines):
    def hunk(at):
        rows = [f"{sign}    total_{n} = price(item, {n}{tax})\n" for sign, tax, n in each(at)]
        return f"@@ -{at},7 +{at},7 @@\n" + "".join(rows)

    def each(at):
        yield from ((" ", "", at + n) for n in range(4))
        yield from (("-", "", at + n) for n in range(4, 7))
        yield from (("+", ", tax", at + n) for n in range(4, 7))

    return "--- a/a.py\n+++ b/a.py\n" + "".join(map(hunk, range(1, lines + 1, 10)))


async def measure(lines):
    """Seconds: to open, the loop's longest wait meanwhile, and a key with its frame."""
    patch, held, began = patch_of(lines), 0.0, time.perf_counter()
    view = DiffView(stand_in_client(), Path(), "", [DiffFile("a.py", lambda: patch)])
    while not view.patch.is_loaded:
        before = time.perf_counter()
        await asyncio.sleep(0.001)
        held = max(held, time.perf_counter() - before)
    opened, on_keys = time.perf_counter() - began, 0.0
    for key in map(key_named, KEYS):
        before = time.thread_time()
        view.press(key)
        urwid.CompositeCanvas(view.render(SIZE))
        on_keys += time.thread_time() - before
        await asyncio.sleep(0.005)
    view.closed()
    return opened, held, on_keys / len(KEYS)


def main():
    best = {}
    gc.freeze()  # As the server does.
    for lines in (FEW, MANY):
        rounds = [asyncio.run(measure(lines)) for _ in range(ROUNDS)]
        opened, held, key = best[lines] = [min(each) for each in zip(*rounds, strict=True)]
        print(
            f"{lines} lines: open {opened:.2f} s, the loop held for {held * 1000:.0f} ms at most, "
            f"a key {key * 1000:.1f} ms"
        )
    opened, held, key = best[MANY]
    return int(key / best[FEW][2] > MOST_GROWTH or held / opened > MOST_HELD)


if __name__ == "__main__":
    sys.exit(main())
