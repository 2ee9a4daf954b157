"""When to draw. A slow terminal is skipped and drawn later, never waited for."""

import asyncio
import time
from collections.abc import Callable

from termdeck.deck.session import ScreenChanged, Session
from termdeck.ui.client import Client
from termdeck.ui.outlet import Outlet
from termdeck.ui.root import Root
from termdeck.ui.screen import ClientScreen
from termdeck.ui.toolkit import urwid

_FRAME_SECONDS = 1 / 60
_BEHIND_POPUP_SECONDS = 1.0
"""A popup may be open for hours, and each change behind it costs a whole frame."""


class FrameScheduler:
    def __init__(
        self,
        client: Client,
        root: Root,
        screen: ClientScreen,
        outlet: Outlet,
        drawn: Callable[[], None],
    ) -> None:
        self._client, self._root, self._screen, self._outlet = client, root, screen, outlet
        self._drawn = drawn
        self._loop = asyncio.get_running_loop()
        self._urwid = urwid.MainLoop(
            root, screen=screen, event_loop=urwid.AsyncioEventLoop(loop=self._loop)
        )
        self._whole = self._cleared = True
        self._stale: set[Session] = set()
        self._last = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._clock: asyncio.TimerHandle | None = None
        self._closed = False
        self.awaiting_echo: Session | None = None
        """The session that got the last key. Its next output is drawn at once."""
        outlet.on_drained = self._schedule

    def redraw(self) -> None:
        self._whole = True
        self._schedule()

    def repaint(self) -> None:
        self._urwid.screen_size = None
        self._screen.clear()
        self._cleared = True
        self.redraw()

    def printed(self, event: ScreenChanged) -> None:
        session = event.session
        echo = session is self.awaiting_echo and not self._outlet.backlog
        if echo:
            self.awaiting_echo = None
        if session in self._root.bare and not self._cleared:
            if echo:
                # Even if a whole frame is due, the pane is still where the last one put it.
                self._draw_panes((session,))
            else:
                self._stale.add(session)
                self._schedule()
        elif session in self._root.covered and self._client.popup not in (None, session):
            self._redraw_within(_BEHIND_POPUP_SECONDS)
        elif session in self._root.covered:
            self.redraw()
            if echo:
                self.draw()

    def close(self) -> None:
        self._closed = True
        for timer in filter(None, (self._timer, self._clock)):
            timer.cancel()

    def _redraw_within(self, seconds: float) -> None:
        if self._closed or (self._clock and self._clock.when() <= self._loop.time() + seconds):
            return
        if self._clock:
            self._clock.cancel()
        self._clock = self._loop.call_later(seconds, self.redraw)

    def _schedule(self) -> None:
        if self._timer is None and not self._closed:
            self._timer = self._loop.call_at(self._last + _FRAME_SECONDS, self.draw)

    def draw(self) -> None:
        """Draw whatever is due, now."""
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if self._outlet.backlog or not (self._whole or self._stale):
            return
        self._last = time.monotonic()
        stale, self._stale = self._stale, set()
        if self._whole:
            self._draw_whole()
        else:
            self._draw_panes(stale)

    def _draw_whole(self) -> None:
        self._whole = self._cleared = False
        self._client.clock_seconds = 0.0
        self._set_cursor_shape()
        self._urwid.draw_screen()
        if self._clock:
            self._clock.cancel()
        self._clock = None
        if seconds := self._client.clock_seconds:
            self._redraw_within(seconds)
        self._drawn()

    def _draw_panes(self, sessions: set[Session] | tuple[Session]) -> None:
        cursor = self._screen.cursor
        for session in sessions:
            pane, rect = self._root.bare[session]
            self._screen.draw_rows(rect, pane.rows_of(rect.width, rect.height))
            if session is self._root.typing_in:
                self._screen.cursor_shape = session.terminal.screen.cursor_shape
                cursor = None
                if (
                    pane.cursor
                    and pane.cursor[0] < rect.width
                    and 0 <= pane.cursor[1] < rect.height
                ):
                    cursor = (rect.x + pane.cursor[0], rect.y + pane.cursor[1])
        self._screen.flush(cursor)

    def _set_cursor_shape(self) -> None:
        client = self._client
        session = None if self._root.keyboard_view() else client.popup or client.session
        self._screen.cursor_shape = session.terminal.screen.cursor_shape if session else 0
