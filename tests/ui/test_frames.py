import asyncio
import random
from types import SimpleNamespace

import pytest
import urwid

from termdeck.deck.tiling import Rect
from termdeck.terminal.colours import Depth
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.painter import Painter
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.frames import FrameScheduler
from termdeck.ui.screen import ClientScreen
from tests.harness.fuzzing import seeded_cases
from tests.harness.waiting import PATIENCE
from tests.terminal.samples import WIDE

SIZE = (20, 3)


class OnePane(urwid.Widget):
    """Stands for the root, its one pane and that pane's session."""

    no_cache = ("render",)
    typing_in = None

    def __init__(self, covered):
        super().__init__()
        self.terminal = Terminal(*SIZE, 0)
        self.covered = {self} if covered else set()
        self.bare = {} if covered else {self: (self, Rect(0, 0, *SIZE))}

    def rows_of(self, width, height):
        return self.terminal.rows()

    def render(self, size, focus=False):
        return RowsCanvas(self.terminal.rows(), size)


def painted(covered, before, typed):
    """What a pane's output paints at once, and what it has painted after the next frame."""

    async def scene():
        pane, written = OnePane(covered), bytearray()
        screen = ClientScreen(written.extend, SIZE, Painter(Depth.TRUE))
        client, outlet = SimpleNamespace(session=None, popup=None), SimpleNamespace(backlog=0)
        pane.keyboard_view = lambda: None
        frames = FrameScheduler(client, pane, screen, outlet, lambda: None)
        frames.draw()
        before(frames)
        frames.awaiting_echo = pane if typed else None
        pane.terminal.feed(b"echo")
        frames.printed(SimpleNamespace(session=pane))
        at_once = bytes(written)
        frames.draw()
        return at_once.count(b"echo"), written.count(b"echo")

    return asyncio.run(scene())


@pytest.mark.parametrize("covered", [False, True])
@pytest.mark.parametrize("before", [FrameScheduler.draw, FrameScheduler.redraw])
def test_only_an_echo_does_not_wait_for_the_next_frame(covered, before):
    assert painted(covered, before, typed=True) == (1, 1)
    assert painted(covered, before, typed=False) == (0, 1)


def test_an_echo_on_a_cleared_screen_comes_with_the_whole_frame():
    assert painted(False, FrameScheduler.repaint, typed=True) == (0, 1)


def test_output_that_shows_nothing_is_not_taken_for_the_echo():
    def print_nothing(frames):
        pane = frames.awaiting_echo = frames._root
        frames.printed(SimpleNamespace(session=pane))
        assert frames.awaiting_echo is pane

    assert painted(False, print_nothing, typed=True) == (1, 1)


def test_changes_in_the_deck_share_a_refresh_unless_something_moves():
    async def scene():
        pane, drawn = OnePane(covered=False), []
        pane.tiled, pane.keyboard_view = True, lambda: None
        pane.pieces = lambda: drawn.append("refresh") or ()
        pane.render = lambda size, focus: drawn.append("whole") or RowsCanvas((), size)
        screen = ClientScreen(len, SIZE, Painter(Depth.TRUE))
        client, outlet = SimpleNamespace(session=None, popup=None), SimpleNamespace(backlog=0)
        frames = FrameScheduler(client, pane, screen, outlet, lambda: None)
        frames.draw()
        for still in (False, *[True] * 50):
            pane.stands_still = lambda size, still=still: still
            frames.changed()
            frames.draw()
        assert drawn[:2] == ["whole"] * 2 and len(drawn) < 25
        drawn.clear()
        frames.changed()
        async with asyncio.timeout(PATIENCE):
            while not drawn:
                await asyncio.sleep(0.01)
        assert drawn == ["refresh"]

    asyncio.run(scene())


def looks(console):
    blanks = [(" ", "")] * console.terminal.screen.columns
    rows = console.cell_rows
    return [[*zip(row.cells, row.styles, strict=True), *blanks][: len(blanks)] for row in rows]


@seeded_cases(3)
def test_refreshed_bars_and_borders_are_those_of_a_whole_frame(termdeck, seed):
    rng, size = random.Random(seed), [(200, 50), (80, 24), (70, 20)][seed % 3]
    termdeck.configure('[status]\nsegments = ["agents"]\n')
    printer = ("sh", "-c", 'stty -echo; echo ready; while read -r line; do printf "$line"; done')
    panes = [termdeck.new(*printer), termdeck.new(*printer, split="down")]
    for pane in panes:
        termdeck.see(pane, "ready")
    console = termdeck.attach(size=size)
    for step in range(4):
        title = f"t{step} " + " ".join(rng.choices(WIDE, k=rng.randint(0, 30)))
        state = rng.choice(["working", "blocked", "idle", "error"])
        output = f"\\033]7501;state={state}\\007\\033]2;{title}\\007"
        termdeck.call("send", session=rng.choice(panes), text=output, enter=True)
        console.see(f"t{step}")
    fresh = termdeck.attach(size=size)
    console.until(lambda: looks(console) == looks(fresh))
