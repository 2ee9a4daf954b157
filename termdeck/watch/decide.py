"""Reach a verdict that can be acted on: from the process, from a closer look, or after a doubt."""

import time
from dataclasses import dataclass, replace

from termdeck.agents.verdict import Verdict
from termdeck.agents.view import squashed
from termdeck.core.session import State
from termdeck.watch.program import Subject
from termdeck.watch.screen import needs_room, room_to_read

_DOUBT_SECONDS = 0.4
"""A redraw passes through screens that mean nothing, so weak evidence must last this long."""
_LINGER_SECONDS = 3.0
_START_SECONDS = 20.0
_OPEN_SECONDS = 5.0
"""How long a conversation's name is waited for. It may have none."""
_BLANK_SECONDS = 30.0
"""The same, while the placeholder of a blank conversation shows that it is still loading."""
_MOST_TRIES = 3
_RETRY_SECONDS = 3.0
_ENLARGE_SECONDS = 1.0
"""The least time between two closer looks at one request."""


@dataclass(frozen=True)
class _CloserLook:
    releases: int
    glance: object
    """What the pane showed at its own size."""
    verdict: Verdict
    at: float
    tries: int


class Judging:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._began = time.monotonic()
        self._doubted_at: float | None = None
        self._wanted_at: float | None = None
        self._ready_at: float | None = None
        self._fresh = False
        """It has started, and has been in no known state since."""
        self._closer: _CloserLook | None = None

    async def verdict(self, asked_already: bool) -> Verdict | None:
        """None while the evidence is too fresh. Another look has then been asked for."""
        subject = self._subject
        if subject.session.state is not State.UNKNOWN:
            self._fresh = subject.session.state is State.STARTING
        verdict = subject.judge()
        if not subject.session.is_agent:
            return self._of_program(verdict, asked_already)
        if subject.waits_on_offer:
            return replace(verdict, state=State.BLOCKED)
        if self._lingers(verdict):
            return None
        if not needs_room(subject, verdict):
            self._wanted_at = None
        elif closer := await self._look_closer(verdict):
            verdict = closer
        else:
            return None
        early = self._is_starting(verdict) or self._is_opening(verdict)
        return None if early or self._is_in_doubt(verdict) else verdict

    def _of_program(self, verdict: Verdict, asked_already: bool) -> Verdict:
        subject = self._subject
        at_prompt = subject.interactive and subject.job is None
        # At its prompt, a shell may show `[y/N]` only because that is being typed.
        typing = at_prompt and subject.typed[-1:] not in b"\r\n"
        if verdict.dialog and typing and not asked_already:
            verdict = replace(verdict, state=State.UNKNOWN, dialog=None)
        if verdict.state is not State.UNKNOWN:
            return verdict
        if at_prompt:
            return Verdict(State.IDLE, "process", "the shell has no job in the foreground")
        what = "a job has the foreground" if subject.interactive else "its program is running"
        return Verdict(State.WORKING, "process", what)

    def _lingers(self, verdict: Verdict) -> bool:
        """An agent reports that it waits no more before it takes its dialog off the screen."""
        subject = self._subject
        unreported = verdict.source == "screen" and verdict.state is State.BLOCKED
        if (
            unreported
            and subject.report
            and time.monotonic() - subject.released_at < _LINGER_SECONDS
        ):
            subject.poke(0.1)
            return True
        return False

    def _is_starting(self, verdict: Verdict) -> bool:
        subject = self._subject
        if verdict.state is not State.UNKNOWN or subject.session.state is not State.STARTING:
            return False
        drawn = subject.view().text.strip() and subject.quiet_for() > 2
        if drawn or time.monotonic() - self._began > _START_SECONDS:
            return False
        subject.poke(0.5)
        return True

    def _is_opening(self, verdict: Verdict) -> bool:
        """Told to resume, it may offer a blank conversation first, which would take a prompt."""
        subject = self._subject
        profile, process = subject.session.profile, subject.process
        if verdict.state is not State.IDLE or not self._fresh:
            return False
        title = profile.conversation_title
        if not (title and "name" in title.groupindex and process and profile.resume):
            return False
        named = (match := title.search(subject.title)) and any(match.groupdict().values())
        if named or profile.resume[0] not in process.arguments:
            return False
        self._ready_at = self._ready_at or time.monotonic()
        placeholder = profile.box and profile.box.placeholder
        blank = placeholder and placeholder.search(subject.view().text)
        patience = _BLANK_SECONDS if blank else _OPEN_SECONDS
        if waits := time.monotonic() - self._ready_at < patience:
            subject.poke(0.2)
        return waits

    def _is_in_doubt(self, verdict: Verdict) -> bool:
        subject, now = self._subject, time.monotonic()
        resting = verdict.source == "screen" and verdict.state in (State.IDLE, State.ERROR)
        weak = verdict.state is State.UNKNOWN or (resting and subject.memory.in_turn)
        if weak and verdict.state is not subject.session.state:
            self._doubted_at = self._doubted_at or now
            if now - self._doubted_at < _DOUBT_SECONDS:
                subject.poke(0.1)
                return True
        self._doubted_at = None
        return False

    async def _look_closer(self, verdict: Verdict) -> Verdict | None:
        subject, now, last = self._subject, time.monotonic(), self._closer
        shown = squashed(verdict.dialog.shown if verdict.dialog else subject.view().text)
        glance = subject.report, shown
        if last and last.releases != subject.releases:
            last = None
        tries = last.tries if last and last.glance == glance else 0
        if last and tries:
            # A slow agent may not have finished drawing, so finding nothing is not final at once.
            verdict = last.verdict
            if verdict.dialog or verdict.draft is not None or tries >= _MOST_TRIES:
                return verdict
            if (wait := last.at + tries * _RETRY_SECONDS - now) > 0:
                subject.poke(wait)
                return verdict
        if not shown:
            return verdict
        self._wanted_at = self._wanted_at or now
        expected = verdict.dialog or verdict.state is State.BLOCKED
        # Resizing holds the pane still, so it waits for a pause in the typing.
        typing = now - subject.session.last_input < (0.2 if expected else 1)
        # A report comes before its dialog, which may well fit.
        early = not verdict.dialog and now - self._wanted_at < 0.25
        if typing or early or (last and now - last.at < _ENLARGE_SECONDS):
            subject.poke(0.05)
            return None
        releases = subject.releases
        async with room_to_read(subject):
            closer = subject.judge()
        self._wanted_at = None
        self._closer = _CloserLook(releases, glance, closer, time.monotonic(), tries + 1)
        subject.poke(_ENLARGE_SECONDS)
        return closer if releases == subject.releases else None
