"""When to draw, and how much. A slow terminal is skipped and drawn later, never waited for.

There are three kinds of frame. Output repaints its own pane. A change in the deck that moves
nothing refreshes the bars and borders where they are. Anything else goes through urwid's tree.
"""

import asyncio
import time
from collections.abc import Callable, Iterable

from termdeck.core.timers import Alarm
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.ui.client import Client
from termdeck.ui.outlet import Outlet
from termdeck.ui.root import Root
from termdeck.ui.screen import ClientScreen

_FRAME_SECONDS = 1 / 60
_REFRESH_SECONDS = 1 / 4
"""Busy agents change their states and titles more often than anyone can read them."""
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
        self._whole = self._cleared = True
        self._changed = False
        self._stale: set[Session] = set()
        self._last = self._last_refresh = 0.0
        self._timer: asyncio.Handle | None = None
        self._clock = Alarm(self._clock_ticked)
        self._closed = False
        self.awaiting_echo: Session | None = None
        """The session that got the last key. Its next output is drawn at once."""
        outlet.on_drained = self._schedule

    def redraw(self) -> None:
        self._whole = True
        self._schedule()

    def changed(self) -> None:
        """Like `redraw`, for what the user has not just asked for."""
        self._changed = True
        self._schedule()

    def repaint(self) -> None:
        self._screen.clear()
        self._cleared = True
        self.redraw()

    def printed(self, event: ScreenChanged) -> None:
        session = event.session
        echo = session is self.awaiting_echo and not self._outlet.backlog
        if session in self._root.bare and not self._cleared:
            if not echo:
                self._stale.add(session)
                self._schedule()
            # Even if a whole frame is due, the pane is still where the last one put it.
            elif self._draw_panes((session,)):
                self.awaiting_echo = None
            return
        if echo:
            self.awaiting_echo = None
        if session in self._root.covered and self._client.popup not in (None, session):
            self._change_within(_BEHIND_POPUP_SECONDS)
        elif session in self._root.covered:
            self.redraw()
            if echo:
                self.draw()

    def close(self) -> None:
        self._closed = True
        self._clock.cancel()
        if self._timer:
            self._timer.cancel()

    def _change_within(self, seconds: float) -> None:
        if not self._closed:
            self._clock.within(seconds)

    def _clock_ticked(self) -> None:
        self._last_refresh = 0.0  # The refresh is due now, however recent the last one is.
        self.changed()

    def _schedule(self) -> None:
        if self._timer is None and not self._closed:
            due = self._last + _FRAME_SECONDS
            if due <= time.monotonic():
                self._timer = self._loop.call_soon(self.draw)
            else:
                self._timer = self._loop.call_at(due, self.draw)

    def draw(self) -> None:
        """Draw whatever is due, now."""
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if self._outlet.backlog or not (self._whole or self._changed or self._stale):
            return
        now = self._last = time.monotonic()
        stale, self._stale = self._stale, set()
        changed, self._changed = self._changed, False
        self._client.clock_seconds = 0.0
        if self._whole or (changed and not self._root.stands_still(self._screen.size)):
            self._draw_all(self._draw_whole)
        elif not changed:
            self._draw_panes(stale)
        elif (wait := self._last_refresh + _REFRESH_SECONDS - now) > 0:
            self._draw_panes(self._root.bare)
            self._change_within(wait)
            self._drawn()
        else:
            self._draw_all(self._refresh if self._root.tiled else self._draw_whole)

    def _draw_all(self, draw: Callable[[], None]) -> None:
        self._whole = self._cleared = False
        self._last_refresh = self._last
        draw()
        self._clock.cancel()
        if seconds := self._client.clock_seconds:
            self._change_within(seconds)
        self._drawn()

    def _draw_whole(self) -> None:
        client = self._client
        session = None if self._root.keyboard_view() else client.popup or client.session
        self._screen.cursor_shape = session.terminal.screen.cursor_shape if session else 0
        self._screen.draw_screen(self._root.render(self._screen.size, True))

    def _refresh(self) -> None:
        try:
            for piece in self._root.pieces():
                self._screen.draw_rows(*piece)
            self._draw_panes(self._root.bare)
        # A whole frame reports a view's fault once, and still draws the other views.
        except Exception:
            self._draw_whole()

    def _draw_panes(self, sessions: Iterable[Session]) -> bool:
        """Returns whether anything has changed."""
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
        return self._screen.flush(cursor)
