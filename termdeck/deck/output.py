"""Feed each session's log to its screen, fairly: a flood delays no other pane for long."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import field

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import Effected, Fed, PopupEffected
from termdeck.deck.snapshots import Snapshots
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import GAP, Record
from termdeck.terminal.effects import Effect, ProgramReport, QueryReply, Title

_SLICE = 128 << 10
_LEAST_SLICE = 512
_TURN_SECONDS = 0.002
"""Slices shrink until each takes about this long, since some output is a hundred times slower."""
_SMALL = 16 << 10
"""A record up to this size is fed as it arrives: it may be a key's echo, or an agent's frame."""
_SYNCHRONIZED_SECONDS = 1.0
_REPORT_LIMIT = 64


@dataclass
class _Backlog:
    items: deque[Record | Callable[[], None]] = field(default_factory=deque)
    acknowledged: int = 0
    scheduled: bool = False
    slice: int = _SMALL
    frame: object = None
    """The synchronized frame that is being drawn."""
    frame_ends_at: float = 0.0
    frame_is_timed: bool = False


class Output:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._snapshots = deck.part(Snapshots)
        self._backlogs: dict[str, _Backlog] = {}
        self._one_step = asyncio.Lock()

    def arrive(self, session: Session, item: Record | Callable[[], None]) -> None:
        """Queue a record, or something to do once all output before it is on the screen."""
        backlog = self._backlogs.get(session.id) or self._backlogs.setdefault(
            session.id, _Backlog()
        )
        backlog.items.append(item)
        if len(backlog.items) == 1 and isinstance(item, Record) and len(item.payload) <= _SMALL:
            self._drain(session, backlog)
        self.resume(session)

    def resume(self, session: Session) -> None:
        backlog = self._backlogs.get(session.id)
        if backlog and backlog.items and not backlog.scheduled:
            backlog.scheduled = True
            asyncio.get_running_loop().call_soon(self._next_turn, session, backlog)

    async def catch_up(self, session: Session) -> None:
        """Draw the output that a hidden pane has put off, in steps that no key has to wait for.

        Reading its screen would do the same, all at once.
        """
        steps, has_more = session.terminal.catching_up(), True
        while has_more:
            async with self._one_step:  # The watches share a beat, and take turns here.
                has_more = next(steps, False) is None
                await asyncio.sleep(0)

    def forget(self, session: Session) -> Iterable[Record | Callable[[], None]]:
        """Returns what was still waiting."""
        backlog = self._backlogs.pop(session.id, _Backlog())
        waiting, backlog.items = backlog.items, deque()
        return waiting

    def _next_turn(self, session: Session, backlog: _Backlog) -> None:
        backlog.scheduled = False
        self._drain(session, backlog)
        self.resume(session)

    def _drain(self, session: Session, backlog: _Backlog) -> None:
        if not backlog.items or not session.restored.is_set():
            return
        try:
            if not session.terminal.room:
                _catch_up_for_a_turn(session)
                return
            item = backlog.items.popleft()
            if not isinstance(item, Record):
                item()
                return
            if session.leaving:  # The screen stays as it was, without the agent's goodbye.
                session.offset = item.end
                return
            self._feed_slice(session, backlog, item)
        except Exception as error:
            self._deck.events.report(error)
        if session.program and session.offset - backlog.acknowledged > protocol.WINDOW // 4:
            backlog.acknowledged = session.offset
            self._deck.keeper.consumed(session.program.handle, session.offset)
            self._snapshots.consider(session)
        self._watch_frame(session, backlog)
        self._deck.sessions.screen_changed(session)

    def _feed_slice(self, session: Session, backlog: _Backlog, record: Record) -> None:
        size = min(backlog.slice, max(session.terminal.room, _LEAST_SLICE))
        record = _joined(record, backlog.items, size)
        session.mid_record = record.kind == protocol.OUTPUT and len(record.payload) > size
        if session.mid_record:
            backlog.items.appendleft(record._replace(payload=record.payload[size:]))
            record = Record(record.kind, record.payload[:size], session.offset)
        began = time.thread_time()
        self.apply(session, record, replayed=False)
        if record.kind == protocol.OUTPUT and session.listed:
            self._deck.events.emit(Fed(session, record.payload))
        if len(record.payload) >= _LEAST_SLICE:
            fitting = len(record.payload) * _TURN_SECONDS / max(1e-6, time.thread_time() - began)
            backlog.slice = int(max(_LEAST_SLICE, min(fitting, 4 * backlog.slice, _SLICE)))

    def apply(self, session: Session, record: Record, *, replayed: bool) -> None:
        terminal = session.terminal
        session.offset = record.end
        if record.kind == protocol.OUTPUT:
            session.last_output = time.monotonic()
            for effect in terminal.feed(record.payload):
                self._act(session, effect, replayed)
        elif record.kind == protocol.RESIZE:
            terminal.resize(*protocol.SIZE.unpack(record.payload))
        elif record.kind == protocol.DIVIDER:
            terminal.restart(record.payload.decode(errors="replace"))
            session.reports.clear()
        elif record.kind == GAP:
            megabytes = self._deck.settings[TerminalSettings].log_megabytes
            terminal.restart(f"output is missing here (the log keeps {megabytes} MB)")

    def _act(self, session: Session, effect: Effect, replayed: bool) -> None:
        if isinstance(effect, QueryReply):
            if not replayed:
                self._deck.sessions.tell(session, effect.data)
            return
        if isinstance(effect, ProgramReport):
            _file_report(session.reports, effect)
        elif isinstance(effect, Title):
            noise = session.profile.title_noise
            title = one_line(noise.sub("", effect.text) if noise else effect.text)
            if title != session.title:
                session.title = title
                self._deck.events.emit(Changed((session.id,)))
        kind = Effected if session.listed else PopupEffected
        self._deck.events.emit(kind(session, effect, replayed))

    def _watch_frame(self, session: Session, backlog: _Backlog) -> None:
        """A program that opens a synchronized frame and never ends it must not freeze its pane."""
        frame = session.terminal.open_frame
        if frame is backlog.frame:
            return
        backlog.frame, backlog.frame_ends_at = frame, time.monotonic() + _SYNCHRONIZED_SECONDS
        if frame and not backlog.frame_is_timed:
            backlog.frame_is_timed = True
            self._time_frame(session, backlog)

    def _time_frame(self, session: Session, backlog: _Backlog) -> None:
        """One timer serves frame after frame, since agents open dozens a second."""
        left = backlog.frame_ends_at - time.monotonic()
        if backlog.frame and left > 0:
            asyncio.get_running_loop().call_later(left, self._time_frame, session, backlog)
            return
        backlog.frame_is_timed = False
        if backlog.frame:
            session.terminal.end_synchronized()
            self._deck.sessions.screen_changed(session)


def _catch_up_for_a_turn(session: Session) -> None:
    ends_at = time.monotonic() + _TURN_SECONDS / 2
    for _ in session.terminal.catching_up():
        if time.monotonic() > ends_at:
            return


def _joined(record: Record, waiting: deque[Record | Callable[[], None]], room: int) -> Record:
    """`record` and the output that follows it, as one slice: the emulator likes large pieces."""
    pieces, size = [record.payload], len(record.payload)
    while record.kind == protocol.OUTPUT and waiting:
        following = waiting[0]
        if not isinstance(following, Record) or following.kind != protocol.OUTPUT:
            break
        if size + len(following.payload) > room:
            break
        record = following
        waiting.popleft()
        pieces.append(record.payload)
        size += len(record.payload)
    return record if len(pieces) == 1 else record._replace(payload=b"".join(pieces))


def _file_report(reports: dict[str, ProgramReport], report: ProgramReport) -> None:
    """A report replaces the one with its id, and `clear` removes that whole subtree."""
    if report.state == "clear":
        below = f"{report.id}/" if report.id else ""
        for key in [key for key in reports if key == report.id or key.startswith(below)]:
            del reports[key]
    elif report.id in reports or len(reports) < _REPORT_LIMIT:
        reports[report.id] = report
