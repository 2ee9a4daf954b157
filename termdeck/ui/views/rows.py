"""A full-screen list that keeps itself fresh while it is in front."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, clip, layered, plain, spread, wrap
from termdeck.ui.view import View, list_step
from termdeck.ui.views.page import WHEEL_LINES
from termdeck.ui.views.picker import Picker, PickerItem

Actions = Mapping[str, Handler]

_REST_FACTOR = 10
"""Looking for changes takes at most a tenth of the time."""
_MOST_FOUND = 2000


class ListRow(NamedTuple):
    key: str
    left: Line
    right: Sequence[tuple[str, str]] = ()
    actions: Callable[[], Actions] | None = None
    """None for a heading, which cannot be chosen."""


async def follow(view: View, look: Callable[[], Awaitable[object]], seconds: float) -> None:
    """Call `look` now and then while the view is in front. Unlike a watch, it works anywhere."""
    client, took = view.client, 0.0
    while True:
        await asyncio.sleep(max(seconds, _REST_FACTOR * took))
        if client.views[-1:] == [view]:
            began = time.monotonic()
            await look()
            took = time.monotonic() - began


def message_lines(text: str, role: str, width: int) -> list[Line]:
    return [[], *([("text", "  "), *line] for line in wrap([(role, text)], width - 3))]


class RowsView(View):
    empty = ""
    follows = True

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.rows: Sequence[ListRow] = ()
        self.index = self._top = 0
        self.problem = ""
        self.loaded = False
        self._height = self._heading_lines = 1
        self._lock = asyncio.Lock()
        self._tasks = [client.spawn(self.reload())]
        if self.follows:
            self._tasks.append(client.deck.events.spawn(follow(self, self.reload, 1)))

    async def load(self) -> None:
        """Read what is to be listed, and `show` it."""

    def heading(self, width: int) -> list[Line]:
        return []

    async def reload(self) -> None:
        async with self._lock:
            try:
                await self.load()
            except TermdeckError as error:
                self.show(())
                self.problem = self.client.deck.events.describe(error)

    def show(self, rows: Sequence[ListRow], key: str = "") -> None:
        """The row with `key` is chosen, or else the one that was, or the one now in its place."""
        key = key or (self.row.key if self.row else "")
        if self.index >= len(rows) or rows[self.index].key != key:
            self.index = next((at for at, row in enumerate(rows) if row.key == key), self.index)
        self.rows, self.problem, self.loaded = rows, "", True
        self.move(0)
        self.client.redraw()

    def do(self, work: Coroutine[Any, Any, object]) -> None:
        """Make a change, tell what it said, and list again."""

        async def then_reload() -> None:
            try:
                if isinstance(said := await work, str) and said:
                    self.client.say(said)
            finally:
                await self.reload()

        self.client.spawn(then_reload())

    def closed(self) -> None:
        for task in self._tasks:
            task.cancel()

    @property
    def row(self) -> ListRow | None:
        return self.rows[self.index] if self.index < len(self.rows) else None

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        lines = self.heading(width)
        self._heading_lines, self._height = len(lines), max(1, height - len(lines))
        if self.problem:
            return lines + message_lines(self.problem, "warning", width)
        if not self.rows:
            return lines + message_lines(self.empty if self.loaded else "Reading…", "muted", width)
        above = max(0, self.index - (self._height > 1))
        last_top = len(self.rows) - self._height
        self._top = max(0, min(max(self._top, self.index - self._height + 1), above, last_top))
        for at, row in enumerate(self.rows[self._top : self._top + self._height], self._top):
            chosen = at == self.index and row.actions
            left = [("accent", "▌" if chosen else " "), *row.left]
            line = spread(left, [*clip([*row.right], width // 2), ("text", " ")], width)
            lines.append(layered(line, "selected") if chosen else line)
        return lines

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if step := list_step(action, max(1, self._height - 1), max(1, len(self.rows))):
            return partial(self.move, step)
        own = self.row.actions() if self.row and self.row.actions else {}
        return own.get(action) or super().handler(action)

    def move(self, step: int) -> None:
        count = len(self.rows)
        start = max(0, min(self.index + step, count - 1))
        ways = (range(start, count), range(start, -1, -1))
        places = (at for way in (ways[::-1] if step < 0 else ways) for at in way)
        self.index = next((at for at in places if self.rows[at].actions), 0) if count else 0

    def mouse(self, event: Mouse) -> None:
        index = self._top + event.y - self._heading_lines
        if event.action == "scroll" and event.button in (4, 5):
            self.move(WHEEL_LINES if event.button == 5 else -WHEEL_LINES)
        elif event.action == "press" and self._top <= index < len(self.rows):
            again = index == self.index
            self.move(index - self.index)
            if again and (opens := self.handler("open")):
                opens()

    def on_find(self) -> None:
        entries = [
            PickerItem(plain(row.left).strip(), partial(self._choose, row.key))
            for row in self.rows[:_MOST_FOUND]
            if row.actions
        ]
        self.client.open(Picker(self.client, "Find", entries))

    def _choose(self, key: str) -> None:
        self.show(self.rows, key)

    def on_back(self) -> None:
        self.close()
