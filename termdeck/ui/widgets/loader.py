"""Read what a preview shows in a thread. The latest item comes first, and answers are kept."""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import islice
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.view import View
from termdeck.workspace.pacing import paced

_MOST_KEPT = 64
_MOST_AT_ONCE = 3
_PATIENCE_SECONDS = 0.25
"""A read that takes longer no longer holds up the next one."""


class Reading(NamedTuple):
    """How to get an item's lines. Both functions are called in a thread."""

    lines: Callable[[int], Iterable[Line]]
    """It takes a width. Make it lazy, since it is read only a little past the screen."""
    stamp: Callable[[], object] | None = None
    """Differs whenever the lines would. None for an item that never changes."""


class _Wish(NamedTuple):
    key: Hashable
    width: int
    least: int
    reading: Reading


@dataclass(frozen=True)
class _Answer:
    lines: list[Line]
    width: int
    count: int
    """How many lines were asked for."""
    stamp: object
    round: int


class PreviewLoader:
    def __init__(self, view: View) -> None:
        self._client = view.client
        self._answers: dict[Hashable, _Answer] = {}
        self._wish: _Wish | None = None
        self._running: set[Hashable] = set()
        self._awaited: object = None
        """The read that the next one waits for."""
        self._round = 0
        view.cleanup.callback(setattr, self, "_wish", None)

    def lines(self, key: Hashable, reading: Reading, width: int, count: int) -> list[Line] | None:
        """The item's first `count` lines or more; None until they are first read.

        Lines that are out of date are given while better ones are read.
        """
        self._wish = _Wish(key, width, count, reading)
        self._start()
        return answer.lines if (answer := self._answers.get(key)) else None

    @property
    def is_served(self) -> bool:
        """Whether the last call to `lines` has got what it asked for."""
        answer = self._wish and self._answers.get(self._wish.key)
        return bool(self._wish and answer and _serves(answer, self._wish))

    def recheck(self) -> None:
        """Things may have changed, so each item's stamp is taken anew when it is next drawn."""
        self._round += 1

    def _start(self) -> None:
        wish = self._wish
        if not wish or self._awaited or wish.key in self._running:
            return
        known = self._answers.get(wish.key)
        if known and not _serves(known, wish):
            known = None
        if known and (known.round == self._round or not wish.reading.stamp):
            return
        if len(self._running) < _MOST_AT_ONCE:
            self._running.add(wish.key)
            self._awaited = wish
            self._client.deck.events.spawn(self._read(wish, known))

    async def _read(self, wish: _Wish, known: _Answer | None) -> None:
        impatient = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self._go_on, wish)
        # Twice as many as are needed, so that scrolling seldom waits.
        count, width, began = known.count if known else 2 * wish.least, wish.width, self._round
        stamp: object = object()
        try:
            stamp, lines = await asyncio.to_thread(partial(_read, wish, count, known))
        except Exception as error:
            lines = list(wrap([("muted", self._explained(error))], width))
        finally:
            impatient.cancel()
            self._running.discard(wish.key)
        before = self._answers.pop(wish.key, None)
        self._answers[wish.key] = _Answer(lines, width, count, stamp, began)
        if len(self._answers) > _MOST_KEPT:
            del self._answers[next(iter(self._answers))]
        if self._wish and self._wish.key == wish.key and not (before and before.lines is lines):
            self._client.redraw()
        self._go_on(wish)

    def _go_on(self, after: _Wish) -> None:
        if self._awaited is after:
            self._awaited = None
        self._start()

    def _explained(self, error: Exception) -> str:
        if isinstance(error, OSError):
            error = TermdeckError(f"cannot read it: {error.strerror or error}")
        return self._client.deck.events.describe(error)


def _serves(answer: _Answer, wish: _Wish) -> bool:
    is_whole = len(answer.lines) < answer.count
    return answer.width == wish.width and (is_whole or answer.count >= wish.least)


def _read(wish: _Wish, count: int, known: _Answer | None) -> tuple[object, list[Line]]:
    stamp = wish.reading.stamp() if wish.reading.stamp else None
    if known and known.stamp == stamp:
        return stamp, known.lines
    return stamp, list(paced(islice(wish.reading.lines(wish.width), count)))
