"""Run the searches that are typed. A new search cancels the one before."""

import asyncio
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from heapq import merge
from itertools import islice

from termdeck.core.conversation import Conversation
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.transcripts.index import HITS_EACH, Filter, Hit, Query, Transcripts
from termdeck.turns.transcripts.library import Library

PAGE = 50


@dataclass(frozen=True)
class SearchRequest:
    typed: str
    where: Filter
    limit: int = PAGE
    machine: str | None = None
    """The only machine to ask, where "" means this one. None asks them all."""
    project: str = ""
    """With a `machine`, the id of a project there. Otherwise the folder of a project here."""

    def is_like(self, other: "SearchRequest") -> bool:
        return replace(self, limit=other.limit) == other


@dataclass(frozen=True)
class FoundTranscript:
    conversation: Conversation
    hit: Hit | None = None
    machine: str = ""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.machine, self.conversation.id, self.hit.position if self.hit else 0


@dataclass(frozen=True)
class SearchResults:
    question: SearchRequest
    found: list[FoundTranscript]
    pattern: re.Pattern[str] | None = None
    problem: str = ""

    @property
    def has_more(self) -> bool:
        return len(self.found) >= self.question.limit

    @property
    def is_whole(self) -> bool:
        """No transcript has given as many hits as it may."""
        each = Counter(one.conversation.id for one in self.found)
        return not self.has_more and max(each.values(), default=0) < HITS_EACH

    def joined(self, others: Iterable[list[FoundTranscript]]) -> "SearchResults":
        """With what other machines have found, the latest conversations first."""
        found = merge(self.found, *others, key=lambda one: -one.conversation.updated_at)
        return replace(self, found=list(islice(found, self.question.limit)))


class SearchRunner:
    def __init__(self, deck: Deck, answered: Callable[[SearchResults], object]) -> None:
        self._deck, self._answered = deck, answered
        self._next: SearchRequest | None = None
        self._current: SearchRequest | None = None
        self._given_up = threading.Event()
        self._task: asyncio.Task[None] | None = None

    def ask(self, question: SearchRequest) -> None:
        """Repeating the running search does not cancel it, or it might never finish."""
        if question != self._current:
            self._given_up.set()
        self._next = question
        if self._task is None or self._task.done():
            self._task = self._deck.events.spawn(self._answer_all())

    def stop(self) -> None:
        self._next = None
        self._given_up.set()

    async def _answer_all(self) -> None:
        while question := self._next:
            self._current, self._next = question, None
            self._given_up.clear()
            try:
                answer = await self._deck.part(Library).read(self._answer)
            except TermdeckError as error:
                answer = SearchResults(question, [], problem=str(error))
            finally:
                self._current = None
            if answer and not self._given_up.is_set():
                self._answered(answer)

    def _answer(self, index: Transcripts) -> SearchResults | None:
        if (question := self._current) is None:
            return None
        typed, where, limit = question.typed, question.where, question.limit
        query = Query.parse(typed)
        if question.machine:
            return SearchResults(question, [], query.pattern if query.terms else None)
        if not query.terms:
            return SearchResults(
                question, [FoundTranscript(one) for one in index.conversations(where, limit)]
            )
        hits = index.search(typed, where, limit, cancelled=self._given_up.is_set)
        return SearchResults(
            question, [FoundTranscript(hit.conversation, hit) for hit in hits], query.pattern
        )
