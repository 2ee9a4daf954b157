"""Raise the signals that a program prints as marker words."""

import asyncio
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
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Signal, SignalKind
from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.session import Session
from termdeck.inbox.signals import Signals, new_signal
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import read_log
from termdeck.watch.dialog_keys import RequestChanged, paste, press, unconfirmed
from termdeck.watch.memory import MARKER_ORIGIN
from termdeck.watch.program import Subject

_CONTEXT_BYTES = 1024
_PIECE_BYTES = 64 << 10
_MOST_AT_ONCE = 20
_BURST_SECONDS = 60
_REMEMBER_BYTES = 4 << 20
_ECHO_SECONDS = 2.0


class Scanning:
    """An agent with a log is taken at its reply's word, since its screen repeats itself."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._signals = subject.deck.part(Signals)
        self._lock = asyncio.Lock()
        self._carry = b""
        self._tail = b""
        self._suspect = True
        """Unscanned output may hold a marker. At first, what came before the watch is unknown."""
        self._remembered = subject.memory.scanned
        self._said: set[str] = set()
        """Since the last input, by a program that may draw a line again."""
        self._question: Signal | None = None
        self._raised_at: deque[float] = deque(maxlen=_MOST_AT_ONCE)
        self._job: int | None = None
        for signal in self._signals.pending():
            if self._signals.origin(signal) == f"{MARKER_ORIGIN}:{subject.program.key}":
                self._question = signal
                self._signals.deliveries[signal.id] = partial(self._deliver, signal)

    def fed(self, data: bytes) -> None:
        """Most output is cleared here, so that the log is read back only for a likely marker."""
        text = self._tail + data
        self._suspect = self._suspect or may_hold_marker(text)
        self._tail = _carried(text)

    async def scan_output(self, skip: bool, last: bool = False) -> None:
        subject, memory = self._subject, self._subject.memory
        async with self._lock:
            start, stop = memory.scanned, subject.session.offset
            found: list[Marker] = []
            suspect = self._suspect
            # The scan stops at a record's end, which may be short of the suspect output.
            self._suspect = suspect and subject.session.mid_record
            if not (suspect or last):
                self._carry = self._tail
            elif (start < stop or last) and not skip:
                folder = subject.deck.paths.session_folder(subject.session.id)
                found, self._carry = await asyncio.to_thread(
                    _scan, folder, start, stop, self._carry, last
                )
                self._suspect = self._suspect or may_hold_marker(self._carry)
            memory.scanned = stop
            for marker in found:
                if self._is_news(marker) and self._has_room():
                    await self._raise(marker, "output")
            if found or stop - self._remembered > _REMEMBER_BYTES:
                self._remembered = stop
                subject.remember()

    async def scan_reply(self) -> None:
        from termdeck.agents.logs.formats import log_format

        subject, session = self._subject, self._subject.session
        logs, process = log_format(session.profile.log_format), subject.process
        summary = None
        # The log may be written a little after the turn is reported over.
        for pause in (0.15, 0.5, 2):
            await asyncio.sleep(pause)
            if not (process and (conversation := session.record.conversation)):
                continue
            summary = await asyncio.to_thread(logs.summary, conversation, process.env, summary)
            turn = f"{conversation}:{summary.last_prompt_at}" if summary else ""
            if summary and turn != subject.memory.replied:
                for marker in list(markers_in(summary.last_reply))[:_MOST_AT_ONCE]:
                    subject.memory.replied = turn
                    subject.remember()
                    await self._raise(marker, "log")

    def submitted(self) -> None:
        self._said.clear()
        if self._question and self._question.id not in self._signals.deciding:
            self._signals.resolve(self._question, "answered", "pane")

    def follow_job(self) -> None:
        """An answer must never reach the shell as a command."""
        subject = self._subject
        if subject.job is None or self._job not in (None, subject.job):
            self.end()

    def end(self) -> None:
        if self._question and self._question.id not in self._signals.deciding:
            self._signals.resolve(self._question)

    def _has_room(self) -> bool:
        """A program that prints markers without end must not crowd out all other signals."""
        now = time.monotonic()
        if len(self._raised_at) == _MOST_AT_ONCE and now - self._raised_at[0] < _BURST_SECONDS:
            return False
        self._raised_at.append(now)
        return True

    def _is_news(self, marker: Marker) -> bool:
        subject, session = self._subject, self._subject.session
        typed = plain_text(subject.typed)
        if typed.strip() == marker.word:
            echoed = time.monotonic() - session.last_input < _ECHO_SECONDS
        else:
            echoed = is_echo(marker, typed)
        given = subject.process.arguments[-1] if subject.process else ""
        if echoed or is_echo(marker, given):
            return False
        if session.is_agent or session.terminal.screen.alternate:
            if marker.word in self._said:
                return False
            self._said.add(marker.word)
        return True

    async def _raise(self, marker: Marker, source: str) -> None:
        subject, session = self._subject, self._subject.session
        asks = marker.kind is SignalKind.QUESTION
        signal = _signal(session, marker, source)
        if asks and subject.interactive:
            self._job = await foreground_job(subject.deck, session)
            asks = self._job is not None
        if not (asks and subject.running):
            self._signals.add(signal)
            return
        self.end()
        self._question = signal
        self._signals.add(
            signal, partial(self._deliver, signal), f"{MARKER_ORIGIN}:{subject.program.key}"
        )

    async def _deliver(self, signal: Signal, answer: Answer) -> None:
        subject, session = self._subject, self._subject.session
        if answer.decision == "deny":
            return
        async with subject.lock:
            in_shell = subject.interactive
            job = await foreground_job(subject.deck, session) if in_shell else None
            if not subject.running or (in_shell and (not job or self._job not in (None, job))):
                self._signals.resolve(signal)
                raise RequestChanged(subject)
            verdict = subject.judge()
            if verdict.dialog or (session.profile.box and verdict.draft != ""):
                raise TermdeckError(f"{session.name}'s input box is not free; answer in its pane")
            sent = time.monotonic()
            paste(subject, answer.text)
            press(subject, "enter")
            if not await subject.until(
                lambda: session.last_output > sent or not subject.running, 5
            ):
                raise unconfirmed(subject)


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
    return markers_among(chain(_pieces(folder, start, stop), [b"\n"] * last), carry)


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
