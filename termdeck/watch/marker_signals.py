"""Raise the signals that a program prints as marker words."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from termdeck.agents.markers import (
    Marker,
    end_of_lines,
    is_echo,
    markers_in,
    may_hold_marker,
    plain_text,
)
from termdeck.core.answer import Answer
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Signal, SignalKind, is_abridged, recorded_text
from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.inbox.signals import Signals, new_signal
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import read_log
from termdeck.watch import timing
from termdeck.watch.identity import AgentTracker
from termdeck.watch.keys import RecentInput
from termdeck.watch.memory import MARKER_ORIGIN, WatchMemory
from termdeck.watch.program import AnswerNotTaken, RequestChanged, WatchedProgram
from termdeck.watch.screen import ScreenReader

_CONTEXT_BYTES = 1024
_PIECE_BYTES = 64 << 10
_MOST_AT_ONCE = 20
_REMEMBER_BYTES = 4 << 20


@dataclass
class _MarkerMemory:
    scanned: int = 0
    """How much of the output log has been searched for markers."""
    redrawing: bool = False
    """The agent has been restarted and nothing was submitted yet, so it shows only old turns."""
    replied: str = ""
    """The last turn in whose reply a marker was found."""


class MarkerSignals:
    """Where an agent has a log, only its replies count, since its screen draws lines again."""

    def __init__(
        self,
        program: WatchedProgram,
        screen: ScreenReader,
        typed: RecentInput,
        agent: AgentTracker,
        memory: WatchMemory,
    ) -> None:
        self._program, self._session, self._deck = program, program.session, program.deck
        self._screen, self._input, self._agent = screen, typed, agent
        self._memory, self._stored = memory, memory.section(_MarkerMemory)
        self._signals = program.deck.part(Signals)
        self._origin = f"{MARKER_ORIGIN}:{program.kept.key}"
        self._lock = asyncio.Lock()
        self._carry = b""
        self._tail = b""
        self._suspect = True
        """Unscanned output may hold a marker. At first, what came before the watch is unknown."""
        self._remembered = self._stored.scanned
        self._said: set[str] = set()
        """The words found since the last Enter, in a program that may draw a line again."""
        self._question: Signal | None = None
        self._raised_at: deque[float] = deque(maxlen=_MOST_AT_ONCE)
        self._job: int | None = None
        """The shell's job that asked the question."""
        for signal in self._signals.pending():
            if self._signals.origin(signal) == self._origin:
                self._question = signal
                self._deck.events.spawn(self._take_back(signal))

    async def _take_back(self, signal: Signal) -> None:
        """The last server stored the question masked, so its real words are read again."""
        session, found = self._session, []
        if is_abridged(signal.text + signal.detail) and signal.source == "log":
            summary = await self._deck.part(Summaries).of(session)
            found = list(markers_in(summary.last_reply if summary else ""))
        elif is_abridged(signal.text + signal.detail):
            folder = self._deck.paths.session_folder(session.id)
            found = await asyncio.to_thread(_last_markers, folder)
        again = (_signal(session, marker, signal.source) for marker in reversed(found))
        real = next((one for one in again if recorded_text(one.text) == signal.text), None)
        if signal.pending:
            self._signals.reattach(signal, partial(self._deliver, signal), real)

    def on_output(self, data: bytes) -> None:
        """Most output is cleared here, so that the log is read back only for a likely marker."""
        text = self._tail + data
        self._suspect = self._suspect or may_hold_marker(text)
        self._tail = _carried(text)

    async def scan_output(self, skip: bool, last: bool = False) -> None:
        stored = self._stored
        async with self._lock:
            start, stop = stored.scanned, self._session.offset
            found: list[Marker] = []
            suspect = self._suspect
            # The scan stops at a record's end, which may be short of the suspect output.
            self._suspect = suspect and self._session.mid_record
            if not (suspect or last):
                self._carry = self._tail
            elif (start < stop or last) and not skip:
                folder = self._deck.paths.session_folder(self._session.id)
                found, self._carry = await asyncio.to_thread(
                    _scan, folder, start, stop, self._carry, last
                )
                self._suspect = self._suspect or may_hold_marker(self._carry)
            stored.scanned = stop
            for marker in found:
                if self._is_news(marker) and self._has_room():
                    await self._raise(marker, "output")
            if found or stop - self._remembered > _REMEMBER_BYTES:
                self._remembered = stop
                self._memory.save()

    async def scan_reply(self) -> None:
        session, stored = self._session, self._stored
        log_format = session.profile.log_format  # An agent typed into a shell may quit meanwhile.
        for pause in timing.LOG_AFTER_TURN:
            await asyncio.sleep(pause)
            summary = await self._deck.part(Summaries).of(session, log_format)
            turn = f"{session.record.conversation}:{summary.last_prompt_at}" if summary else ""
            # A resumed or forked conversation ends with a reply whose markers have been raised.
            is_own = summary and summary.last_prompt_at >= session.agent_started_at - timing.CLOCK
            if summary and is_own and turn != stored.replied:
                for marker in list(markers_in(summary.last_reply))[:_MOST_AT_ONCE]:
                    stored.replied = turn
                    self._memory.save()
                    await self._raise(marker, "log")

    def on_enter(self) -> None:
        self._said.clear()
        if self._stored.redrawing:
            self._stored.redrawing = False
            self._memory.save()
        if self._question and self._question.id not in self._signals.deciding:
            self._signals.resolve(self._question, "answered", "pane")

    def follow_job(self) -> None:
        """A question goes with its job, since the answer would reach the shell as a command."""
        if self._agent.job is None or self._job not in (None, self._agent.job):
            self.withdraw()

    def withdraw(self) -> None:
        if self._question and self._question.id not in self._signals.deciding:
            self._signals.resolve(self._question)

    def _has_room(self) -> bool:
        now = time.monotonic()
        if len(self._raised_at) == _MOST_AT_ONCE and now - self._raised_at[0] < timing.MARKER_BURST:
            return False
        self._raised_at.append(now)
        return True

    def _is_news(self, marker: Marker) -> bool:
        session, process = self._session, self._agent.process
        typed = plain_text(self._input.data)
        if typed.strip() == marker.word:
            echoed = time.monotonic() - session.last_input < timing.ECHO
        else:
            echoed = is_echo(marker, typed)
        given = process.arguments[-1] if process else ""
        if echoed or self._stored.redrawing or is_echo(marker, given):
            return False
        if session.is_agent or session.terminal.screen.alternate:
            if marker.word in self._said:
                return False
            self._said.add(marker.word)
        return True

    async def _raise(self, marker: Marker, source: str) -> None:
        program, session = self._program, self._session
        asks = marker.kind is SignalKind.QUESTION
        signal = _signal(session, marker, source)
        if asks and program.is_shell:
            self._job = await foreground_job(self._deck, session)
            asks = self._job is not None
        if not (asks and program.running):
            self._signals.add(signal)
            return
        self.withdraw()
        self._question = signal
        self._signals.add(signal, partial(self._deliver, signal), self._origin)

    async def _deliver(self, signal: Signal, answer: Answer) -> None:
        program, session = self._program, self._session
        if answer.decision == "deny":
            return
        async with program.lock:
            in_shell = program.is_shell
            job = await foreground_job(self._deck, session) if in_shell else None
            if not program.running or (in_shell and (not job or self._job not in (None, job))):
                self._signals.resolve(signal)
                raise RequestChanged(session)
            verdict = self._screen.judge()
            if verdict.dialog or (session.profile.box and verdict.draft != ""):
                raise TermdeckError(f"{session.label}'s input box is not free; answer in its pane")
            sent = time.monotonic()
            program.paste(answer.text)
            program.press("enter")
            if not await program.until(
                lambda: session.last_output > sent or not program.running, timing.REACTION
            ):
                raise AnswerNotTaken(session)


async def scan_ended(deck: Deck, session: Session, start: int, stop: int) -> list[Signal]:
    """For a program that ended with no watch on it."""
    folder = deck.paths.session_folder(session.id)
    found, _ = await asyncio.to_thread(_scan, folder, start, stop, b"", True)
    return [_signal(session, marker, "output") for marker in found]


def _signal(session: Session, marker: Marker, source: str) -> Signal:
    asks = marker.kind is SignalKind.QUESTION
    near = (line for line in (marker.after, marker.before) if asks and "?" in line)
    signal = new_signal(session.id, marker.kind, marker.text or next(near, marker.word))
    signal.source, signal.detail = source, marker.before
    return signal


def _scan(
    folder: Path, start: int, stop: int, carry: bytes, last: bool
) -> tuple[list[Marker], bytes]:
    """The `last` scan also takes a line that was never ended."""
    return markers_among(chain(_pieces(folder, start, stop), [b"\n"] if last else []), carry)


def _last_markers(folder: Path) -> list[Marker]:
    pieces = deque(_pieces(folder, 0, sys.maxsize), maxlen=_REMEMBER_BYTES // _PIECE_BYTES)
    return list(markers_in(plain_text(b"".join(pieces))))


def markers_among(pieces: Iterable[bytes], carry: bytes) -> tuple[list[Marker], bytes]:
    """`carry` is the end of the output before: some context, then the unfinished line."""
    found: list[Marker] = []
    for piece in pieces:
        data = carry + piece
        old, whole = end_of_lines(carry), end_of_lines(data)
        if len(found) < _MOST_AT_ONCE and may_hold_marker(data[old:whole]):
            known = sum(1 for _ in markers_in(plain_text(data[:old])))
            found += islice(markers_in(plain_text(data[:whole])), known, known + _MOST_AT_ONCE)
        carry = _carried(data)
    return found[:_MOST_AT_ONCE], carry


def _carried(data: bytes) -> bytes:
    # The dots keep the tail of a long line from passing for a whole one.
    return data if len(data) <= _CONTEXT_BYTES else b"..." + data[-_CONTEXT_BYTES:]


def _pieces(folder: Path, start: int, stop: int) -> Iterator[bytes]:
    piece = bytearray()
    for record in read_log(folder, start, stop):
        if record.kind == protocol.OUTPUT:
            piece += record.payload
        if len(piece) > _PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)
