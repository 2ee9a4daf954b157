"""A full-screen list that keeps itself fresh while it is in front."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, clip, layered, plain, spread, wrap
from termdeck.ui.view import View
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed

Actions = Mapping[str, Handler]

_REST_FACTOR = 10
"""Wait this many times as long as the last reload took, to bound the cost of polling."""
_MOST_FOUND = 2000
_ASIDES_FROM = 60


class ListRow(NamedTuple):
    key: str
    left: Line
    right: Sequence[tuple[str, str]] = ()
    actions: Callable[[], Actions] | None = None
    """None for a heading, which cannot be chosen."""
    previewed: Callable[[], Previewed] | None = None
    aside: Sequence[tuple[str, str]] = ()
    """It stands before `right`, except in a narrow list."""


async def follow(view: View, look: Callable[[], Awaitable[object]], seconds: float) -> None:
    """Poll `look` while the view is in front. Polling works on every file system."""
    client, took = view.client, 0.0
    while True:
        await asyncio.sleep(max(seconds, _REST_FACTOR * took))
        if client.views[-1:] == [view]:
            began = time.monotonic()
            await look()
            took = time.monotonic() - began


async def do_and_reload(
    client: Client, work: Awaitable[object], reload: Callable[[], Awaitable[None]]
) -> None:
    """Show the message that `work` returns. Reload even if it fails, as part may have been done."""
    try:
        if isinstance(said := await work, str) and said:
            client.say(said)
    finally:
        await reload()


def message_lines(text: str, role: str, width: int) -> list[Line]:
    return [[], *([("text", "  "), *line] for line in wrap([(role, text)], width - 3))]


class RowsView(ListView):
    empty = ""
    follows = True

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        self.rows: Sequence[ListRow] = ()
        self.listbox.lines_above = 1
        self.problem = ""
        self.loaded = False
        self._lock = asyncio.Lock()
        self.cleanup.callback(client.spawn(self.reload()).cancel)
        if self.follows:
            self.cleanup.callback(client.deck.events.spawn(follow(self, self.reload, 1)).cancel)

    async def load(self) -> None:
        """Read what is to be listed, and `show` it."""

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
        index = self.listbox.selected
        if index >= len(rows) or rows[index].key != key:
            index = next((at for at, row in enumerate(rows) if row.key == key), index)
        self.listbox.selected = index
        self.rows, self.problem, self.loaded = rows, "", True
        self.move(0)
        if isinstance(self.preview, ItemPreview):
            self.preview.loader.recheck()
        self.client.redraw()

    def do(self, work: Coroutine[Any, Any, object]) -> None:
        self.client.spawn(do_and_reload(self.client, work, self.reload))

    @property
    def row(self) -> ListRow | None:
        index = self.listbox.selected
        return self.rows[index] if index < len(self.rows) else None

    # --- Drawing ---

    def item_count(self) -> int:
        return len(self.rows)

    def selected_key(self) -> object:
        return self.row and self.row.key

    def previewed(self) -> Previewed | None:
        """For an `ItemPreview`, in a list whose rows say what to show of themselves."""
        return self.row.previewed() if self.row and self.row.previewed else None

    def notice(self, width: int) -> list[Line]:
        if self.problem:
            return message_lines(self.problem, "warning", width)
        if self.rows:
            return []
        return message_lines(self.empty if self.loaded else "Reading…", "muted", width)

    def item_lines(self, index: int, width: int) -> list[Line]:
        row = self.rows[index]
        chosen = index == self.listbox.selected and row.actions
        left = [("accent", "▌" if chosen else " "), *row.left]
        right = [*(row.aside if width >= _ASIDES_FROM else ()), *row.right]
        line = spread(left, [*clip(right, width // 2), ("text", " ")], width)
        return [layered(line, "selected") if chosen else line]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        own = self.row.actions() if self.row and self.row.actions else {}
        return own.get(action) or super().handler(action)

    def move(self, step: int) -> None:
        """A heading is stepped over: onwards if a row follows it, and otherwise back."""
        self.listbox.move(step)
        start = self.listbox.selected
        down, up = range(start, len(self.rows)), range(start, -1, -1)
        places = chain(up, down) if step < 0 else chain(down, up)
        self.listbox.selected = next(
            (at for at in places if self.rows and self.rows[at].actions), 0
        )

    def clicked(self, index: int) -> None:
        again = index == self.listbox.selected
        super().clicked(index)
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
