"""One watch for each running program, and the routing of events to it."""

from dataclasses import fields

from termdeck.core.session import EndReason
from termdeck.core.signal import SignalKind
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.session import Closed, Effected, Ended, Printed, Seen, Session, Started, Typed
from termdeck.deck.signals import Signals, new_signal
from termdeck.deck.turns import TurnEnded
from termdeck.deck.watch import asking, scanning
from termdeck.deck.watch.subject import Memory, memory_document
from termdeck.deck.watch.watch import LOOK_SECONDS, Watch
from termdeck.store.documents import load_document
from termdeck.terminal.effects import Title


class Watches:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._signals = deck.part(Signals)
        self.by_session: dict[str, Watch] = {}
        self._titles: dict[str, str] = {}
        """Whole titles that came before the watch began."""
        listen = deck.events.listen
        listen(Started, self._started)
        listen(Printed, self._printed)
        listen(Typed, self._typed)
        listen(Effected, self._effected)
        listen(Seen, self._seen)
        listen(TurnEnded, self._turn_ended)
        listen(Ended, lambda ended: self._ended(ended.session))
        listen(Closed, lambda closed: self._drop_requests(closed.session.id))
        listen(Reloaded, lambda _: [watch.poke(0) for watch in self.by_session.values()])

    def _started(self, started: Started) -> None:
        session = started.session
        if started.kept:
            self._deck.events.spawn(self._resume(session))
        elif session.program:
            memory = Memory(session.program.key, scanned=session.program.offset)
            self._begin(session, memory, kept=False).subject.remember()

    async def _resume(self, session: Session) -> None:
        program = session.program
        memory = await self._recall(session)
        if program and session.program is program:
            session.unseen = memory.unseen
            self._begin(session, memory, kept=True)

    async def _recall(self, session: Session) -> Memory:
        await self._signals.loaded
        stored = await self._deck.store.run(load_document, memory_document(session)) or {}
        return Memory(**{f.name: stored[f.name] for f in fields(Memory) if f.name in stored})

    def _begin(self, session: Session, memory: Memory, kept: bool) -> Watch:
        assert session.program
        watch = self.by_session[session.id] = Watch(self._deck, session, session.program, memory)
        watch.subject.title = self._titles.pop(session.id, "")
        watch.start(kept)
        return watch

    def _printed(self, printed: Printed) -> None:
        if watch := self.by_session.get(printed.session.id):
            watch.poke(LOOK_SECONDS)

    def _typed(self, typed: Typed) -> None:
        if watch := self.by_session.get(typed.session.id):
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
        record = session.record
        if watch:
            watch.end()
        logged = bool(session.profile.log_format)
        session.profile = self._deck.profiles.get(record.agent, session.profile)
        quiet = record.end_reason is EndReason.CANCELLED or (
            session.is_shell and not record.exit_code
        )
        text = record.failure or (
            "Its program was lost"
            if record.exit_code is None
            else f"Exited with {record.exit_code}"
        )
        self._deck.events.spawn(self._close_account(session, watch, logged, "" if quiet else text))

    async def _close_account(
        self, session: Session, watch: Watch | None, logged: bool, news: str
    ) -> None:
        """A program's last words count, even if it ended while the server was away."""
        if watch:
            await watch.scanning.scan_output(skip=logged)
        else:
            memory, offset = await self._recall(session), session.offset
            self._drop_requests(session.id)
            if not logged and not session.record.failure:
                await scanning.scan_ended(self._deck, session, memory.scanned, offset)
            if memory.in_turn:
                self._deck.events.emit(TurnEnded(session))
        if news:
            self._signals.add(new_signal(session.id, SignalKind.EXITED, news))

    def _drop_requests(self, session: str) -> None:
        watch = self.by_session.get(session)
        current = f":{watch.subject.program.key}" if watch else "\0"
        for signal in self._signals.pending():
            origin = self._signals.origin(signal)
            ours = origin.partition(":")[0] in (asking.ORIGIN, scanning.ORIGIN)
            if signal.session == session and ours and current not in origin:
                if signal.id not in self._signals.deciding:
                    self._signals.resolve(signal)
