"""Copy mode's search: the line in which it is typed, and where it takes the cursor."""

import asyncio
import re
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.terminal.emulator import Terminal
from termdeck.ui.client import Client
from termdeck.ui.copying.arrival import Arrival
from termdeck.ui.copying.search import ScrollbackQuery, ScrollbackSearch
from termdeck.ui.copying.viewport import Viewport
from termdeck.ui.copying.walker import Walker
from termdeck.ui.terminal_text import Match, Position
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.widgets.field import Field

_TYPING_SECONDS = 0.03
_REMEMBERED = 50
_SIGN = re.compile(r"[\\.^$*+?()\[\]{}|]")


class ScrollbackFinder:
    def __init__(
        self, client: Client, terminal: Terminal, viewport: Viewport, arrival: Arrival
    ) -> None:
        self._client, self._viewport, self._arrival = client, viewport, arrival
        self._search = ScrollbackSearch(terminal, client.deck.events)
        self._history = client.kept.searches
        self.field: Field | None = None
        """None unless a search is being typed."""
        self.older = True
        self._marked: ScrollbackQuery | None = None
        self._origin = (viewport.top, viewport.at)
        self._start = viewport.at
        self._recalled = 0
        self._previewing: asyncio.Task[None] | None = None
        self._learning: asyncio.Task[None] | None = None

    def close(self) -> None:
        self._stop_background()
        self._search.close()

    def _stop_background(self) -> None:
        for task in (self._previewing, self._learning):
            if task:
                task.cancel()

    # --- Drawing ---

    def matches_on(self, rows: range) -> list[Match]:
        """The matches that are known. Any others are looked for, and come with a later frame."""
        if self._marked is None:
            return []
        matches, complete = self._search.known(self._marked, rows)
        if not complete and (self._learning is None or self._learning.done()):
            self._learning = self._client.deck.events.spawn(self._learn(self._marked, rows))
        return matches

    async def _learn(self, query: ScrollbackQuery, rows: range) -> None:
        try:
            await self._search.learn(query, rows)
        except TermdeckError as error:
            self._marked = None
            self._client.fail(error)
        self._client.redraw()

    def line(self, field: Field, width: int) -> tuple[Line, int]:
        """The line in which the search is typed, and the cursor's place in it."""
        lead = " search ↑ " if self.older else " search ↓ "
        typed = field.lines(width - len(lead) - 1)[0]
        line = [("match", lead), *layered(fit([("text", " "), *typed], width - len(lead)), "title")]
        return line, len(lead) + 1 + field.cursor[0]

    # --- Typing ---

    def begin(self, older: bool) -> None:
        self.older, self._recalled = older, 0
        self._origin, self._start = (self._viewport.top, self._viewport.at), self._viewport.at
        self.field = Field(placeholder="text or a regular expression", changed=self._preview)

    def recall(self, direction: int) -> None:
        """Bring back an earlier search, or with -1 a later one."""
        self._recalled = min(max(0, self._recalled + direction), len(self._history))
        if self.field:
            self.field.set_text(self._history[-self._recalled] if self._recalled else "")

    async def go_on(self, older: bool) -> None:
        """Emacs's search key while typing: go to the next match, or recall the last search."""
        self.older = older
        if self.field and self.field.text:
            await self._show_typed(self.field.text)
            self._start = self._viewport.at
            await self._show_typed(self.field.text)
        else:
            self.recall(1)

    def _preview(self) -> None:
        async def preview(typed: str) -> None:
            await asyncio.sleep(_TYPING_SECONDS)
            await self._show_typed(typed)

        self._stop_background()
        if self.field:
            self._previewing = self._client.deck.events.spawn(preview(self.field.text))

    async def _show_typed(self, typed: str) -> None:
        query, match = ScrollbackQuery.parse(typed), None
        await self._arrival.wait()
        # A pattern that is half typed is often wrong. Enter says why.
        with suppress(TermdeckError):
            match = await self._search.find(query, self._start, self.older) if typed else None
        self._marked = query if match else None
        if match:
            self._viewport.jump(*match.first)
        else:
            self._return()
        self._client.redraw()

    def _return(self) -> None:
        self._viewport.top = self._origin[0]
        self._viewport.go(*self._origin[1])

    def cancel(self) -> None:
        self._stop_background()
        self.field = self._marked = None
        self._return()

    async def accept(self, count: int) -> None:
        """With nothing typed, the last search is made again."""
        self._stop_background()
        typed, self.field = self.field.text if self.field else "", None
        if typed:
            self._remember(typed)
        try:
            await self._go(self._start, self.older, count)
        except TermdeckError:
            self._return()
            raise

    # --- Going to matches ---

    @property
    def can_repeat(self) -> bool:
        return bool(self._history)

    async def repeat(self, reverse: bool, count: int) -> None:
        await self._go(self._viewport.at, self.older != reverse, count)

    async def find_text(self, text: str, start: Position, older: bool, count: int) -> None:
        self._remember(_escaped(text))
        self.older = older
        await self._go(start, older, count)

    async def find_word(self, walker: Walker, older: bool, count: int) -> None:
        """As vim's `*`: the word at or after the cursor, or else the signs there."""
        walker.onto_text()
        start = walker.index
        kinds = {index: walker.kind(offset=index - start) for index in range(len(walker.chars))}
        filled = [index for index, kind in kinds.items() if kind and index >= start]
        if not filled:
            raise TermdeckError("there is no word here to search for")
        first = last = next((one for one in filled if kinds[one] != "punctuation"), filled[0])
        kind = kinds[first]
        while kinds.get(first - 1) == kind:
            first -= 1
        while kinds.get(last + 1) == kind:
            last += 1
        word = _escaped("".join(walker.chars[first : last + 1]))
        self._remember(rf"\<{word}\>" if kind == "word" else word)
        self.older, walker.index = older, first
        await self._go(walker.at, older, count)

    def _remember(self, typed: str) -> None:
        self._history[:] = [*(one for one in self._history if one != typed), typed][-_REMEMBERED:]

    async def _go(self, start: Position, older: bool, count: int) -> None:
        if not self._history:
            raise TermdeckError("nothing has been searched for yet")
        query = ScrollbackQuery.parse(self._history[-1])
        await self._arrival.wait()
        try:
            with self._client.busy("searching"):
                match = await self._search.find(query, start, older, count or 1)
            if match is None:
                self._arrival.check()
                raise TermdeckError(
                    f"`{one_line(query.typed, 40)}` was not found in this pane's scrollback"
                )
        except TermdeckError:
            self._marked = None
            raise
        self._marked = query
        self._viewport.jump(*match.first)


def _escaped(text: str) -> str:
    """Unlike `re.escape`, it leaves spaces and dashes readable for when the search is recalled."""
    return _SIGN.sub(r"\\\g<0>", text)
