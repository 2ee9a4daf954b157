"""Show one layer of a guest's views here, and pass on what the user does in it."""

import base64
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Protocol

from termdeck.deck.session import Session
from termdeck.deck.tiling import Rect
from termdeck.machines.remote_terminal import RemoteTerminal
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.terminal.rows import Row, overlaid
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, spread
from termdeck.ui.view import View
from termdeck.ui.visits.messages import GuestNews, LayerName, LayerState

_WAY_OUT = Key("esc")


class Visitor(Protocol):
    machine: str
    session: Session | None
    busy: str

    @property
    def refusal(self) -> str: ...
    @property
    def is_unheard(self) -> bool: ...
    def send(self, **input: object) -> None: ...
    def send_input(self, **input: object) -> None: ...
    def layer_closed(self, name: LayerName) -> None: ...
    def leave(self) -> None: ...


class GuestView(View):
    def __init__(self, client: Client, visit: Visitor, name: LayerName) -> None:
        super().__init__(client)
        self._visit, self._name = visit, name
        self._terminal = RemoteTerminal(0, lambda: None)
        self._state: LayerState | None = None
        self._corner: tuple[int, int] | None = None
        """None until its first frame."""
        self._undrawn = 0
        self._is_titled = False
        self.size = (1, 1)

    def take_state(self, state: LayerState) -> None:
        self._state = state
        self.modes = tuple(mode for mode in state.modes if mode in self.client.keymap.modes)
        self.takes_text, self.follows_mouse = state.takes_text, state.follows_mouse

    def take_frame(self, news: GuestNews) -> None:
        self._terminal.apply(news.frame or {})
        self._corner = news.corner
        self._undrawn += 1

    def resize(self, width: int, height: int) -> None:
        if (size := (min(max(1, width), 2000), min(max(1, height), 2000))) != self.size:
            self.size = size
            self._visit.send(layer=self._name, size=size)

    # --- Drawing ---

    def place(self, area: Rect) -> Rect:
        """The guest gets all but a row, which names the machine. A dialog has that on its edge."""
        self.resize(area.width, area.height - 1)
        if self._corner is None:
            return area._replace(width=0)
        (x, y), screen = self._corner, self._terminal.screen
        self.dims_behind = bool(self._state and self._state.dims_behind)
        self._is_titled = y == 0 and (not self.dims_behind or screen.lines == self.size[1])
        if self._is_titled:
            return area
        width, height = min(screen.columns, area.width), min(screen.lines, area.height)
        x, y = min(x, area.width - width), min(y, area.height - height)
        return Rect(area.x + x, area.y + y, width, height)

    def rows_of(self, width: int, height: int) -> Sequence[Row]:
        visit, styles = self._visit, self.client.styles
        if self._name == "pane":
            self.resize(width, height)
        if self._undrawn:
            visit.send(layer=self._name, drawn=self._undrawn)
            self._undrawn = 0
        shown = visit.session.terminal if visit.session and not self._corner else self._terminal
        rows, self.cursor = list(shown.rows()[:height]), shown.shown_cursor()
        if visit.refusal:
            rows, self.cursor = [styles.dimmed(row.cells) for row in rows], None
        if self._is_titled:
            self.cursor = self.cursor and (self.cursor[0], self.cursor[1] + 1)
            return [styles.row(self._title(width)), *rows]
        if self._name == "views":
            mark = clip([("accent strong", f" on {visit.machine} ")], width // 2)
            x = max(0, width - spans.width(mark) - 2)
            rows[-1] = overlaid(rows[-1], x, styles.row(mark))
        return rows

    def _title(self, width: int) -> Line:
        visit = self._visit
        title = [("accent strong", f" {visit.machine} ")]
        if visit.refusal:
            return clip([*title, ("warning", f"⊘ {visit.refusal}")], width)
        about = [("muted", f"· {visit.session.topic}")] if visit.session else []
        busy = [("accent", f"◌ {visit.busy}… ")] if visit.busy else []
        return spread([*title, *about], busy, width)

    def hints(self) -> list[Hint]:
        if self._visit.refusal or self._state is None:
            return [("Esc", "leave")]
        return list(self._state.hints)

    def help_hint(self) -> Hint | None:
        return self._state.help_hint if self._state and not self._visit.refusal else None

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if self._state is None or action in self._state.actions:
            return partial(self._send, action=action)
        return None

    def press(self, key: Key) -> None:
        if key == _WAY_OUT and (self._visit.refusal or self._visit.is_unheard):
            self._visit.leave()
        else:
            self._send(key=asdict(key))

    def pasted(self, paste: Paste) -> None:
        self._send(paste=base64.b64encode(paste.data).decode())

    def mouse(self, event: Mouse, clicks: int = 0) -> None:
        if self._visit.refusal and event.action == "move":
            return
        x, y = (0, -1) if self._is_titled else self._corner or (0, 0)
        aimed = asdict(replace(event, x=event.x + x, y=event.y + y))
        self._send(mouse=aimed | {"modifiers": sorted(event.modifiers)}, clicks=clicks)

    def double_click(self, event: Mouse) -> None:
        self.mouse(event, clicks=2)

    def triple_click(self, event: Mouse) -> None:
        self.mouse(event, clicks=3)

    def _send(self, **input: object) -> None:
        self._visit.send_input(layer=self._name, **input)

    def closed(self) -> None:
        self._visit.layer_closed(self._name)
