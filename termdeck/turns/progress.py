"""Keep fresh what each agent was asked, what it is doing, and what waits on it.

The agent's log is the authority, and is read only after its screen or its state has changed. Until
there is a log, and for an agent that keeps none, the prompts that termdeck saw go in stand for it.
"""

from __future__ import annotations

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import field
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.erasure import Erasure
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.session import State
from termdeck.core.text import one_line, visible
from termdeck.core.timers import move_on_after
from termdeck.deck.checkouts import Checkouts
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.naming import prompt_label
from termdeck.deck.session import TASK_LIMIT, Session
from termdeck.deck.session_events import Closed, Printed, Prompted, StateChanged
from termdeck.deck.summaries import Summaries
from termdeck.inbox.signals import Signals
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueueChanged
from termdeck.turns.checkpoints.listings import CheckpointsChanged
from termdeck.turns.transcripts.library import Library

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_PAUSE_SECONDS = 1.5
"""The pause between readings. An agent may also write its log this long after its screen."""
_PROMPT_LIMIT = 4000
_WORDS = ("first_prompt", "prompt", "task", "last_words", "activity")
_MARKUP = re.compile(r"\*\*|`+|^#+ ", re.MULTILINE)


@dataclass
class _Reading:
    agent: str
    conversation: str | None = None
    summary: Summary | None = None
    due: int = 0
    """How many more times to read the log."""
    task: asyncio.Task[None] | None = None
    hurry: asyncio.Event = field(default_factory=asyncio.Event)
    fresh: asyncio.Event = field(default_factory=asyncio.Event)
    """The log has been read since the last change of state."""
    erased_at: float = 0
    """The user had termdeck forget what was said until then, although the log still holds it."""
    looked_up: str | None = None
    """The conversation whose `erased_at` has been looked up in the index."""


class Progress:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._queue, self._signals = deck.part(PromptQueue), deck.part(Signals)
        self._checkouts = deck.part(Checkouts)
        self._readings: dict[str, _Reading] = {}
        listen = deck.events.listen
        listen(Changed, self._look)
        listen(Printed, self._printed)
        listen(StateChanged, lambda changed: self._read_now(changed.session))
        listen(Prompted, lambda prompted: self._note_prompt(prompted.session, prompted.text))
        listen(QueueChanged, self._queue_changed)
        listen(Erasure, self._erase)
        listen(Closed, lambda closed: self._readings.pop(closed.session.id, None))
        listen(CheckpointsChanged, lambda changed: self._checkouts.refresh_at(changed.root))

    async def settled(self) -> None:
        """Wait until the facts have caught up with the sessions' states."""
        for reading in list(self._readings.values()):
            await reading.fresh.wait()
        await self._checkouts.placed()

    def _look(self, changed: Changed) -> None:
        asking = [signal.session for signal in self._signals.pending()]
        for session in self._deck.sessions.touched_by(changed):
            if (requests := asking.count(session.id)) != session.facts.requests:
                self._deck.sessions.set_facts(session, requests=requests)
            reading = self._reading(session)
            if reading.agent != session.profile.name:
                reading.agent, reading.summary = session.profile.name, None
                if session.program and not session.is_agent:  # It is a plain shell again.
                    self._forget_words(session)
                self._read_now(session)
            if reading.conversation != session.record.conversation:
                reading.conversation = session.record.conversation
                self._read_now(session)

    def _reading(self, session: Session) -> _Reading:
        if session.id not in self._readings:
            reading = self._readings[session.id] = _Reading(session.profile.name)
            reading.fresh.set()
            self._count_queue(session)
        return self._readings[session.id]

    def _printed(self, printed: Printed) -> None:
        if printed.session.state is State.WORKING and printed.session.has_log:
            self._read(printed.session, times=1)

    def _read_now(self, session: Session) -> None:
        if session.profile.log_format and session.id in self._deck.sessions.open:
            reading = self._reading(session)
            reading.fresh.clear()
            reading.hurry.set()
            self._read(session, times=2)

    def _read(self, session: Session, times: int) -> None:
        reading = self._reading(session)
        reading.due = max(reading.due, times)
        if reading.task is None or reading.task.done():
            reading.task = self._deck.events.spawn(self._follow(session, reading))

    async def _follow(self, session: Session, reading: _Reading) -> None:
        try:
            while reading.due and session.id in self._deck.sessions.open:
                reading.due -= 1
                reading.hurry.clear()
                conversation = session.record.conversation
                summary = await self._deck.part(Summaries).of(session)
                if summary and conversation and conversation != reading.looked_up:
                    await self._look_up_erasure(reading, conversation)
                if summary and session.is_agent:
                    self._note_summary(session, reading, summary)
                if not reading.hurry.is_set():
                    reading.fresh.set()
                async with move_on_after(_PAUSE_SECONDS):
                    await reading.hurry.wait()
        finally:
            reading.fresh.set()

    async def _look_up_erasure(self, reading: _Reading, conversation: str) -> None:
        with suppress(TermdeckError):  # The transcripts say what is wrong with their index.
            forgotten_at = await self._deck.part(Library).forgotten_at(conversation)
            reading.erased_at = max(reading.erased_at, forgotten_at)
        reading.looked_up = conversation

    def _note_summary(self, session: Session, reading: _Reading, summary: Summary) -> None:
        before, reading.summary = reading.summary, summary
        if before is None or before.calls_ended != summary.calls_ended:
            self._checkouts.refresh(session)
        if not summary.last_prompt or 0 < summary.last_prompt_at <= reading.erased_at:
            return
        said = _one_line(_MARKUP.sub("", summary.last_reply[:_PROMPT_LIMIT]))
        is_busy = session.state in (State.WORKING, State.BLOCKED)
        call = next(reversed([*summary.pending.values()]), None) if is_busy else None
        doing = _one_line(f"{call.name} {_shortened(call.subject, session)}") if call else said
        self._deck.sessions.set_facts(session, prompted_at=summary.last_prompt_at)
        first = summary.first_prompt if not reading.erased_at else ""
        self._note_prompt(session, summary.last_prompt, first, last_words=said, activity=doing)

    def _note_prompt(self, session: Session, text: str, first: str = "", **words: str) -> None:
        prompt = visible(masked(text[:_PROMPT_LIMIT])).strip()
        if not words and prompt.startswith("/"):
            return  # A command to the agent is no task.
        first = prompt_label(masked(first[:_PROMPT_LIMIT])) or session.facts.first_prompt
        if not (first or session.record.topic):
            first = prompt_label(prompt)
        if is_new := prompt != session.facts.prompt:
            words = {"last_words": "", "activity": ""} | words
        sessions = self._deck.sessions
        if is_new and not self._reading(session).summary:
            sessions.set_facts(session, prompted_at=time.time())
        sessions.update(session.record, task="" if session.record.worker else prompt)
        task = one_line(prompt, TASK_LIMIT)
        sessions.set_facts(session, first_prompt=first, prompt=prompt, task=task, **words)

    def _queue_changed(self, changed: QueueChanged) -> None:
        if session := self._deck.sessions.open.get(changed.session_id):
            self._count_queue(session)
            sent = self._queue.having(session.id, PromptStatus.SUBMITTED)
            if sent and not self._reading(session).summary:
                self._note_prompt(session, sent[-1].text)

    def _count_queue(self, session: Session) -> None:
        queued, held = self._queue.waiting(session.id), self._queue.held(session.id)
        why = held[0].problem if held else ""
        self._deck.sessions.set_facts(session, queued=len(queued), held=len(held), held_for=why)

    def _erase(self, erasure: Erasure) -> None:
        if session := self._deck.sessions.open.get(erasure.session):
            self._reading(session).erased_at = min(erasure.until, time.time())
            session.spent_title = session.title
            self._forget_words(session)
            self._read_now(session)

    def _forget_words(self, session: Session) -> None:
        self._deck.sessions.update(session.record, topic="", task="")
        self._deck.sessions.set_facts(session, **dict.fromkeys(_WORDS, ""))


def _one_line(text: str) -> str:
    return one_line(masked(text[:_PROMPT_LIMIT]), TASK_LIMIT)


def _shortened(subject: str, session: Session) -> str:
    return (
        subject.replace(session.folder.rstrip("/") + "/", "") if session.folder != "/" else subject
    )
