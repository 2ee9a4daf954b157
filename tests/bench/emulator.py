"""The emulator's speed beside stock pyte, in CPU time. Run: python -m tests.bench.emulator"""

import itertools
import time
import tracemalloc

import pyte

from termdeck.terminal import overdraw
from termdeck.terminal.colours import Depth
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.input import InputDecoder
from termdeck.terminal.painter import Painter
from termdeck.terminal.parser import run
from termdeck.terminal.screen import Screen
from termdeck.terminal.snapshot import encode_snapshot
from termdeck.terminal.widths import short_to_cells
from tests.bench.muxbench import FLOODS, flood_bytes
from tests.terminal.samples import RECORDINGS, recording

COLUMNS, LINES = 200, 50
PIECE = 65_536


def seconds(work, repeat=3):
    best = float("inf")
    for _ in range(repeat):
        # A run must not gain from having seen the same text in the one before.
        overdraw._cached_extent.cache_clear()
        short_to_cells.cache_clear()
        start = time.process_time()
        work()
        best = min(best, time.process_time() - start)
    return best


def split(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def rate(pieces, columns=COLUMNS, lines=LINES, look_every=1):
    def work():
        terminal = Terminal(columns, lines)
        for number, piece in enumerate(pieces):
            terminal.feed(piece)
            if number % look_every == 0:
                terminal.rows()
        terminal.rows()

    return sum(map(len, pieces)) / seconds(work) / 1e6


def stock_rate(data):
    data = data[:100_000]
    return (
        len(data) / seconds(lambda: pyte.ByteStream(pyte.Screen(COLUMNS, LINES)).feed(data)) / 1e6
    )


def filled(pieces):
    terminal = Terminal(COLUMNS, LINES)
    for piece in pieces:
        terminal.feed(piece)
    terminal.rows()
    return terminal


def megabytes(pieces):
    filled(pieces)  # Fills the caches that all panes share.
    tracemalloc.start()
    terminal = filled(pieces)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert terminal.top_line - terminal.first_line == 10_000
    return size / 1e6


def report_flood(name):
    data = flood_bytes(name, 4_000_000).replace(b"\n", b"\r\n")
    pieces = split(data, PIECE)
    fast, stock = rate(pieces, look_every=16), stock_rate(data)
    print(f"{name}: {fast:.0f} MB/s, {fast / stock:.0f} times stock pyte")
    print(f"  looked at after each read: {rate(pieces):.0f} MB/s")
    print(f"  in 4 KB reads: {rate(split(data, 4096), look_every=256):.0f} MB/s")
    print(f"  looked at after each read of 400 bytes: {rate(split(data[:500_000], 400)):.1f} MB/s")
    print(f"  memory with full scrollback: {megabytes(pieces):.1f} MB")

    terminal = filled(pieces)
    painter, rows, snapshot = Painter(Depth.TRUE), terminal.rows(), terminal.snapshot()
    widths = itertools.cycle(range(60, 120))

    def resize_and_number():
        terminal.resize(next(widths), LINES)
        return terminal.top_line

    costs = {
        "paint all rows": lambda: [painter.paint(row, 0, COLUMNS) for row in rows],
        "text": terminal.text_rows,
        "snapshot": terminal.snapshot,
        "encode it": lambda: encode_snapshot(snapshot),
        "resize": lambda: terminal.resize(next(widths), LINES),
        "resize and number": resize_and_number,
    }
    print(
        "  ms:", ", ".join(f"{what} {seconds(work, 9) * 1e3:.2f}" for what, work in costs.items())
    )


def report_recording(path):
    columns, lines, output = recording(path)
    data = b"".join(output)
    plain = len(data) / seconds(lambda: run(Screen(columns, lines), data)) / 1e6
    shown = rate(output, columns, lines)
    hidden = rate(output, columns, lines, look_every=len(output))
    print(
        f"{path.stem}: {shown:.0f} MB/s looked at after each read, {hidden:.0f} MB/s hidden, "
        f"{hidden / plain:.1f} times plain parsing"
    )


def main():
    for name in FLOODS:
        if name.startswith("flood-"):
            report_flood(name)
    for path in RECORDINGS:
        if path.stem.endswith(("-stream", "-varied")):
            report_recording(path)
    for what, data in (("paste", b"\x1b[200~%s\x1b[201~"), ("typing", b"%s")):
        pieces = split(data % (b"some text\r" * 500_000), PIECE)
        took = seconds(lambda pieces=pieces: [len(e) for e in map(InputDecoder().feed, pieces)])
        print(f"5 MB of {what}: {took * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
