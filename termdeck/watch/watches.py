"""One watch for each running program, and the routing of events to it."""

from __future__ import annotations

from collections import Counter
from dataclasses import fields
from typing import TYPE_CHECKING

from termdeck.core.session import EndReason
from termdeck.core.signal import Signal, SignalKind
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed
from termdeck.deck.session import (
    Closed,
    Effected,
    Ended,
    EndRecalled,
    Fed,
    Seen,
    Session,
    Started,
    Typed,
)
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, outcome_at_exit
from termdeck.inbox.signals import Signals, new_signal
from termdeck.keeper.link import Kept
from termdeck.store.documents import load_document, save_document
from termdeck.terminal.effects import Title
from termdeck.watch.memory import MARKER_ORIGIN, REQUEST_ORIGIN, Memory, memory_document

if TYPE_CHECKING:
    from termdeck.watch.watch import Watch


class Watches:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._signals = deck.part(Signals)
        self.by_session: dict[str, Watch] = {}
        self._titles: dict[str, str] = {}
        """Whole titles that came before the watch began."""
        listen = deck.events.listen
        listen(Started, self._started)
        listen(Fed, self._fed)
        listen(Typed, self._typed)
        listen(Effected, self._effected)
        listen(Seen, self._seen)
        listen(TurnEnded, self._turn_ended)
        listen(Ended, lambda ended: self._ended(ended.session))
        listen(EndRecalled, lambda recalled: self._ended(recalled.session))
        listen(Closed, lambda closed: self._drop_requests(closed.session.id))
        listen(Reloaded, self._reloaded)
        deck.events.spawn(self._tidy())

    async def _tidy(self) -> None:
        """The last server may have died between a program's end and that of its requests."""
        await self._signals.loaded
        records = self._deck.sessions.records
        for session in {signal.session for signal in self._signals.pending()}:
            await self._deck.events.until(lambda: records, Changed)
            if session not in records or records[session].ended_at:
                self._drop_requests(session)

    def _reloaded(self, _event: Reloaded) -> None:
        for watch in self.by_session.values():
            watch.poke(0)

    def _started(self, started: Started) -> None:
        session = started.session
        if started.kept:
            self._deck.events.spawn(self._resume(session))
        elif session.program:
            self._begin(
                session, session.program, Memory(scanned=session.program.offset), kept=False
            )

    async def _resume(self, session: Session) -> None:
        program = session.program
        memory = await self._recall(session)
        if program and session.program is program:
            session.unseen = memory.unseen
            self._begin(session, program, memory, kept=True)

    async def _recall(self, session: Session) -> Memory:
        await self._signals.loaded
        stored = await self._deck.store.run(load_document, memory_document(session)) or {}
        return Memory(**{f.name: stored[f.name] for f in fields(Memory) if f.name in stored})

    def _begin(self, session: Session, program: Kept, memory: Memory, kept: bool) -> None:
        from termdeck.watch.watch import Watch

        watch = self.by_session[session.id] = Watch(self._deck, session, program, memory)
        watch.subject.title = self._titles.pop(session.id, "")
        if not kept:
            watch.subject.remember()
        self._drop_requests(session.id)
        watch.start(kept)

    def _fed(self, fed: Fed) -> None:
        if watch := self.by_session.get(fed.session.id):
            watch.fed(fed.data)

    def _typed(self, typed: Typed) -> None:
        if watch := self.by_session.get(typed.session.id):
            watch.progress.typed(typed.data)
            watch.typed(typed.data)

    def _effected(self, effected: Effected) -> None:
        if watch := self.by_session.get(effected.session.id):
            watch.effected(effected.effect)
        elif isinstance(effected.effect, Title):
            self._titles[effected.session.id] = effected.effect.text

    def _seen(self, seen: Seen) -> None:
        if watch := self.by_session.get(seen.session.id):
            watch.progress.seen()
        seen.session.unseen = False

    def _turn_ended(self, ended: TurnEnded) -> None:
        watch = self.by_session.get(ended.session.id)
        if watch and ended.session.profile.log_format:
            self._deck.events.spawn(watch.scanning.scan_reply())

    def _ended(self, session: Session) -> None:
        watch = self.by_session.pop(session.id, None)
        self._titles.pop(session.id, None)
        if watch:
            watch.end()
        # These are read now, since the session may have a new program a moment later.
        logged, news = bool(session.profile.log_format), _news_of_end(session)
        session.last_words = self._deck.events.spawn(
            self._last_words(session, watch, logged, news, outcome_at_exit(session))
        )
        session.profile = self._deck.profiles.get(session.record.agent, session.profile)

    async def _last_words(
        self, session: Session, watch: Watch | None, logged: bool, news: str, outcome: TurnOutcome
    ) -> None:
        """They count even if the program ended while the server was away."""
        offset, ended_at = session.offset, session.record.ended_at or 0.0
        due: list[Signal] = []
        if watch:
            await watch.scanning.scan_output(skip=logged, last=True)
        else:
            memory = await self._recall(session)
            self._drop_requests(session.id)
            if not logged and not session.record.failure:
                from termdeck.watch.marker_signals import scan_ended

                due = await scan_ended(self._deck, session, memory.scanned, offset)
            if memory.in_turn:
                self._deck.events.emit(TurnEnded(session, outcome))
        if news:
            due.append(new_signal(session.id, SignalKind.EXITED, news))
        self._raise_once(due, ended_at)
        if session.id not in self.by_session:
            document = memory_document(session)
            self._deck.store.later(save_document, document, {"scanned": offset})

    def _raise_once(self, due: list[Signal], since: float) -> None:
        """The last server may have stored some of them before it died."""
        raised = Counter(
            (one.session, one.kind, one.text)
            for one in self._signals.recent()
            if one.created_at >= since
        )
        for signal in due:
            key = (signal.session, signal.kind, signal.text)
            raised[key] -= 1
            if raised[key] < 0:
                self._signals.add(signal)

    def _drop_requests(self, session: str) -> None:
        """Those of the session's programs that have ended."""
        watch = self.by_session.get(session)
        current = watch.subject.program.key if watch else None
        for signal in self._signals.pending():
            raiser, launch, *_ = f"{self._signals.origin(signal)}:".split(":")
            ours = signal.session == session and raiser in (REQUEST_ORIGIN, MARKER_ORIGIN)
            if ours and launch != current and signal.id not in self._signals.deciding:
                self._signals.resolve(signal)


def _news_of_end(session: Session) -> str:
    """An end that the user asked for is no news, nor is a reboot, nor that of a worker."""
    record = session.record
    if session.guarded or record.end_reason in (EndReason.CANCELLED, EndReason.LOST):
        return ""
    if session.is_shell and not record.exit_code:
        return ""
    return record.failure or f"Exited with {record.exit_code}"
