"""A screen that is painted change by change must show what a full repaint shows."""

import re

import pytest

from termdeck.deck.tiling import Rect
from termdeck.terminal.colours import Depth
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.painter import Painter
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.screen import ClientScreen
from termdeck.ui.toolkit import urwid
from tests.harness.fuzzing import seeded_cases
from tests.terminal.samples import anything, seeded, styled_text

SIZE = (40, 6)
LINKS = ["\x1b]8;;http://a\x1b\\", "\x1b]8;id=b;http://b\x1b\\", *["\x1b]8;;\x1b\\"] * 3]


class Outer:
    def __init__(self):
        self.terminal, self.written = Terminal(*SIZE, 0), b""
        self.terminal.feed(b"\x1b[?7l")
        self.screen = ClientScreen(self._write, SIZE, Painter(Depth.TRUE))

    def _write(self, data):
        self.written += data
        self.terminal.feed(data)

    def draw(self, rows, area, cover=None):
        canvas = urwid.CompositeCanvas(RowsCanvas((), SIZE))
        for shown, rect in [(rows, area), *([((), cover)] if cover else [])]:
            canvas.overlay(urwid.CompositeCanvas(RowsCanvas(shown, rect[2:])), rect.x, rect.y)
        self.screen.draw_screen(canvas)

    @property
    def cells(self):
        blanks = [(" ", "")] * SIZE[0]
        rows = self.terminal.rows()
        return [[*zip(row.cells, row.styles, strict=True), *blanks][: SIZE[0]] for row in rows]


def small_change(rng):
    place = f"\x18\x1b[{rng.randint(1, 5)};{rng.randint(1, 30)}H"
    edit = rng.choice(["", "", "\x1b[K", "\x1b[P", "\x1b[@", "\x1b[X", rng.choice(LINKS)])
    return (place + edit + styled_text(rng, rng.choice([1, 2, 8]))).encode()


@seeded_cases(40)
def test_changes_add_up_to_a_full_repaint(seed):
    rng = seeded(seed)[0]
    pane, outer = Terminal(30, 5, 0), Outer()
    area = Rect(rng.choice([0, 3, 10]), 1, rng.choice([11, 24, 30]), 5)
    cover = rng.choice([None, None, Rect(area.x + 4, 2, 3, 3)])
    outer.draw(pane.rows(), area, cover)
    for _ in range(40):
        pane.feed(anything(rng, 3) if rng.random() < 0.1 else small_change(rng))
        if cover or rng.random() < 0.2:
            outer.draw(pane.rows(), area, cover)
        else:
            outer.screen.draw_rows(area, pane.rows())
            outer.screen.flush(None)
        fresh = Outer()
        fresh.draw(pane.rows(), area, cover)
        assert outer.cells == fresh.cells


@pytest.mark.parametrize(
    ("before", "change", "painted"),
    [
        ("⠋ Working (9s)", "⠙", "⠙"),
        ("ab 日本 cd", "ab 日木", "木"),
        ("plain text", "plain \x1b[1mt", "t"),
        ("same", "\x1b[Ksame", ""),
        ("\x1b]8;;http://a\aa link", "A", "A link"),
        ("ab cdefghijk", "👨\u200d👩", "👨\u200d👩 c"),  # A terminal may draw both faces.
    ],
)
def test_only_what_has_changed_is_written(before, change, painted):
    pane, outer, area = Terminal(*SIZE, 0), Outer(), Rect(0, 0, *SIZE)
    pane.feed(before.encode())
    outer.draw(pane.rows(), area)
    pane.feed(f"\r{change}".encode())
    outer.written = b""
    outer.screen.draw_rows(area, pane.rows())
    assert outer.screen.flush(None) == bool(painted)
    assert re.sub(r"\x1b\[[^@-~]*.|\x1b\].*?\x1b\\", "", outer.written.decode()) == painted
