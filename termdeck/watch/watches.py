"""One watch for each running program, and the routing of events to it."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

from termdeck.core.session import EndReason
from termdeck.core.signal import Signal, SignalKind, recorded_text
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import (
    Closed,
    Effected,
    Ended,
    EndRecalled,
    Fed,
    Seen,
    Started,
    Typed,
)
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, outcome_at_exit
from termdeck.inbox.signals import Signals, new_signal
from termdeck.keeper.link import Kept
from termdeck.store.documents import load_document, save_document
from termdeck.terminal.effects import Title
from termdeck.watch import timing
from termdeck.watch.memory import MARKER_ORIGIN, REQUEST_ORIGIN, memory_document

if TYPE_CHECKING:
    from termdeck.watch.watch import Watch


class Watches:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._signals = deck.part(Signals)
        self._watches: dict[str, Watch] = {}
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
        deck.events.spawn(self._drop_orphans())

    def of(self, session_id: str) -> Watch | None:
        """None while the session has no program."""
        return self._watches.get(session_id)

    async def once_restored(self, session_id: str) -> Watch | None:
        """The same, after a wait for an open session that is still being restored."""

        def settled() -> bool:
            session = self._deck.sessions.open.get(session_id)
            resting = (Stage.ENDED, Stage.ASLEEP)
            return session_id in self._watches or not session or session.stage in resting

        async with move_on_after(timing.RESTORE):
            await self._deck.events.until(settled, Changed, Ended)
        return self.of(session_id)

    async def _drop_orphans(self) -> None:
        """The last server may have died between a program's end and that of its requests."""
        await self._signals.loaded
        records = self._deck.sessions.records
        for session in {signal.session for signal in self._signals.pending()}:
            await self._deck.events.until(lambda: records, Changed)
            if session not in records or records[session].ended_at:
                self._drop_requests(session)

    def _reloaded(self, _event: Reloaded) -> None:
        for watch in self._watches.values():
            watch.program.look.within(0)

    def _started(self, started: Started) -> None:
        session = started.session
        if started.kept:
            self._deck.events.spawn(self._resume(session))
        elif session.program:
            has_history = session.record.launches > 1 or bool(session.record.fork_parent)
            restarted = session.is_agent and has_history and not session.guarded
            memory = {"scanned": session.program.offset, "redrawing": restarted}
            self._begin(session, session.program, memory, kept=False)

    async def _resume(self, session: Session) -> None:
        program = session.program
        memory = await self._recall(session)
        if program and session.program is program:
            session.unseen = memory.get("unseen", False)
            self._begin(session, program, memory, kept=True)

    async def _recall(self, session: Session) -> dict[str, Any]:
        await self._signals.loaded
        return await self._deck.store.run(load_document, memory_document(session)) or {}

    def _begin(self, session: Session, program: Kept, memory: dict[str, Any], kept: bool) -> None:
        from termdeck.watch.watch import Watch

        title = self._titles.pop(session.id, "")
        watch = self._watches[session.id] = Watch(self._deck, session, program, title, memory)
        self._drop_requests(session.id)
        watch.start(kept)
        self._deck.events.emit(Changed((session.id,)))

    def _fed(self, fed: Fed) -> None:
        if watch := self._watches.get(fed.session.id):
            watch.on_output(fed.data)

    def _typed(self, typed: Typed) -> None:
        if watch := self._watches.get(typed.session.id):
            watch.on_input(typed.data)

    def _effected(self, effected: Effected) -> None:
        if watch := self._watches.get(effected.session.id):
            watch.on_effect(effected.effect)
        elif isinstance(effected.effect, Title):
            self._titles[effected.session.id] = effected.effect.text

    def _seen(self, seen: Seen) -> None:
        if watch := self._watches.get(seen.session.id):
            watch.on_seen()
        seen.session.unseen = False

    def _turn_ended(self, ended: TurnEnded) -> None:
        watch = self._watches.get(ended.session.id)
        if watch and ended.session.profile.log_format:
            self._deck.events.spawn(watch.markers.scan_reply())

    def _ended(self, session: Session) -> None:
        watch = self._watches.pop(session.id, None)
        self._titles.pop(session.id, None)
        if watch:
            watch.end()
        # These are read now, since the session may have a new program a moment later.
        logged, news = bool(session.profile.log_format), _news_of_end(session)
        session.exit_signals = self._deck.events.spawn(
            self._last_words(session, watch, logged, news, outcome_at_exit(session))
        )
        session.profile = self._deck.profiles.get(session.record.agent, session.profile)

    async def _last_words(
        self, session: Session, watch: Watch | None, logged: bool, news: str, outcome: TurnOutcome
    ) -> None:
        """Raise its last markers and the signal of its end, even if no server saw it end."""
        offset, ended_at = session.offset, session.record.ended_at or 0.0
        due: list[Signal] = []
        if watch:
            await watch.markers.scan_output(skip=logged, last=True)
        else:
            memory = await self._recall(session)
            self._drop_requests(session.id)
            if not logged and not session.record.failure:
                from termdeck.watch.marker_signals import scan_ended

                due = await scan_ended(self._deck, session, memory.get("scanned", 0), offset)
            if memory.get("in_turn"):
                self._deck.events.emit(TurnEnded(session, outcome))
        if news:
            due.append(new_signal(session.id, SignalKind.EXITED, news))
        self._raise_once(due, ended_at)
        if session.id not in self._watches:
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
            key = (signal.session, signal.kind, recorded_text(signal.text))
            raised[key] -= 1
            if raised[key] < 0:
                self._signals.add(signal)

    def _drop_requests(self, session: str) -> None:
        """Resolve the requests that the session's earlier programs left behind."""
        watch = self._watches.get(session)
        current = watch.program.kept.key if watch else None
        for signal in self._signals.pending():
            raiser, launch, *_ = f"{self._signals.origin(signal)}:".split(":")
            ours = signal.session == session and raiser in (REQUEST_ORIGIN, MARKER_ORIGIN)
            if ours and launch != current and signal.id not in self._signals.deciding:
                self._signals.resolve(signal)


def _news_of_end(session: Session) -> str:
    """Nothing for an end that the user asked for, for a reboot or a sleep, or for a worker."""
    record = session.record
    is_run_for_user = session.guarded or (record.worker and not session.is_agent)
    if is_run_for_user or record.end_reason in (EndReason.CANCELLED, EndReason.LOST):
        return ""
    if session.asleep or (session.closes_on_success and not record.exit_code):
        return ""
    return record.failure or f"Exited with {record.exit_code}"
