import asyncio
from types import SimpleNamespace

import pytest
import urwid

from termdeck.deck.layout import Rect
from termdeck.terminal.colours import Depth
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.painter import Painter
from termdeck.ui.canvas import RowsCanvas
from termdeck.ui.frames import FrameScheduler
from termdeck.ui.screen import ClientScreen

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
