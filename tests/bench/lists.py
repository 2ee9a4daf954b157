"""What a key and its frame cost in each list of a large deck, and in views of 50,000 rows.

    python -m tests.bench.lists [deck|rows]

It exits 1 if a key in the deck is not drawn within a frame, or holds the loop for over two: its own
and the one that brings its preview. It also does if 50,000 rows cost over 1.25 times as much as
500.
"""

import argparse
import asyncio
import gc
import sys
import time
from pathlib import Path

import urwid

from termdeck.deck.tiling import Rect
from termdeck.terminal.colours import Depth
from termdeck.terminal.keyboard import key_named
from termdeck.terminal.painter import Painter
from termdeck.ui.screen import ClientScreen
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.page import Page
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.rows import ListRow, RowsView
from tests.bench import real_lists
from tests.ui.stand_in import stand_in_client

FEW, MANY = 500, 50_000
MOST_GROWTH = 1.25
FRAME_SECONDS = 1 / 60
ROUNDS = 7
AREA = Rect(0, 0, 160, 45)
KEYS = ["pagedown"] * 8 + ["down"] * 60 + ["pageup"] * 4 + ["up"] * 28
PATCH = "@@ -0,0 +1,900 @@\n" + "".join(f"+line {number}\n" for number in range(900))


class Rows(RowsView):
    modes = ("list",)
    follows = False

    def heading(self, width):
        return [[("heading", "Rows")]]


def views(client, length):
    names = [f"package/module_{number}.txt" for number in range(length)]
    rows = Rows(client)
    rows.show([ListRow(name, [("text", name)], [("muted", "now")], dict) for name in names])
    return {
        "A list": rows,
        "A list with a preview": DiffView(
            client, Path(), "", [DiffFile(n, lambda: PATCH) for n in names]
        ),
        "A page": Page(client, "", lambda _: [[("text", name)] for name in names]),
        "A picker": Picker(client, "", [PickerItem(name, print) for name in names]),
    }


async def seconds_per_key(view):
    screen = ClientScreen(len, AREA[2:], Painter(Depth.TRUE))

    def draw():
        size = view.place(AREA)[2:]
        screen.draw_screen(urwid.CompositeCanvas(view.render(size)))

    draw()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
    gc.collect()  # Or collecting what was just built would count as drawing.
    began = time.process_time()
    for key in map(key_named, KEYS):
        view.press(key)
        draw()
    return (time.process_time() - began) / len(KEYS)


async def one_round():
    return {
        f"{name}, {length}": await seconds_per_key(view)
        for length in (FEW, MANY)
        for name, view in views(stand_in_client(), length).items()
    }


def deck_is_slow():
    slowest = 0.0
    for name, cpu, wait in real_lists.measure():
        slowest = max(slowest, cpu / 2, wait)
        print(f"{name}: {cpu * 1000:.1f} ms of CPU, drawn after {wait * 1000:.1f} ms", flush=True)
    return slowest > FRAME_SECONDS


def rows_grow():
    rounds = [asyncio.run(one_round()) for _ in range(ROUNDS)]
    best = {name: min(one[name] for one in rounds) for name in rounds[0]}
    growths = []
    for name in dict.fromkeys(key.rpartition(", ")[0] for key in best):
        few, many = best[f"{name}, {FEW}"], best[f"{name}, {MANY}"]
        growths.append(many / few)
        print(f"{name}: {many * 1000:.2f} ms, {growths[-1]:.2f} times {FEW} rows")
    return max(growths) > MOST_GROWTH


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("deck", "rows"))
    options = parser.parse_args()
    grow = options.part != "deck" and rows_grow()
    is_slow = options.part != "rows" and deck_is_slow()
    return int(grow or is_slow)


if __name__ == "__main__":
    sys.exit(main())
