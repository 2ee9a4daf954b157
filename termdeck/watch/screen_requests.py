"""The request that a program's screen shows, where no channel has brought it.

Its text comes from the agent's log if that has it, and its answer goes back as keys.
"""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial

from termdeck.agents.dialogs import Dialog
from termdeck.agents.request import Request, plan_title
from termdeck.agents.verdict import Verdict
from termdeck.core.answer import Answer
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.deck.summaries import Summaries
from termdeck.watch.dialog_keys import Pressing, RequestChanged, peek, press
from termdeck.watch.postings import Posting, Postings
from termdeck.watch.program import Subject
from termdeck.watch.screen import room_to_read

_TEXT_SECONDS = 2.5
"""How long a better text is waited for: a dialog after its report, a log after its dialog."""
_CHANNEL_SECONDS = 1.5
"""A channel that has not brought the request by then probably does not know of it."""
_LOG_SECONDS = 0.6
_UNKNOWN_LINES = 20


@dataclass
class _Sighting:
    """Where and when a request was seen, by which it is known again."""

    dialog: Dialog | None
    """None when the program says that it waits, and no rule knows what for."""
    releases: int
    columns: int
    shown_at: float

    @property
    def fingerprint(self) -> str:
        return self.dialog.fingerprint if self.dialog else ""


class Asking:
    def __init__(self, subject: Subject, postings: Postings) -> None:
        self._subject, self._postings = subject, postings
        self._asked: tuple[_Sighting, Posting] | None = None
        self._noticed: tuple[object, float] | None = None
        self._missed = 0
        """Looks in a row that found no dialog, on a screen that may be half drawn."""
        self._stashed = False

    @property
    def has_request(self) -> bool:
        return self._asked is not None

    async def follow(self, verdict: Verdict) -> None:
        subject = self._subject
        if verdict.dialog and not verdict.dialog.rule.blocking:
            verdict = replace(verdict, dialog=None)  # `OpenQuestions` has it.
        if self._asked:
            sighting, posting = self._asked
            if posting.deciding:
                subject.poke(0.1)
                return
            if self._still_stands(sighting, verdict):
                return
        self.withdraw()
        if not subject.waits_on_offer and (verdict.dialog or verdict.state is State.BLOCKED):
            await self._post(verdict)
            return
        self._noticed = None
        if self._stashed and verdict.draft is not None and verdict.state is not State.BLOCKED:
            self._stashed = False
            if not verdict.draft:
                press(subject, *subject.session.profile.stash_keys)

    def withdraw(self) -> None:
        if self._asked:
            self._asked[1].withdraw()
        self._asked = None

    def _still_stands(self, sighting: _Sighting, verdict: Verdict) -> bool:
        subject, dialog, seen = self._subject, verdict.dialog, sighting.dialog
        if sighting.releases != subject.releases or subject.waits_on_offer:
            return False
        if dialog is None:
            if drawing := subject.quiet_for() < 0.05 and not (seen and seen.line is not None):
                subject.poke(0.1)
                self._missed += 1
            return verdict.state is State.BLOCKED or (drawing and self._missed < 3)
        self._missed = 0
        if seen is None:
            return False
        resized = sighting.columns != subject.session.terminal.screen.columns
        return dialog.fingerprint == seen.fingerprint and (dialog.line == seen.line or resized)

    async def _post(self, verdict: Verdict) -> None:
        subject, dialog = self._subject, verdict.dialog
        key = (subject.releases, dialog and dialog.fingerprint)
        if self._noticed is None or self._noticed[0] != key:
            self._noticed = key, time.monotonic()
        columns = subject.session.terminal.screen.columns
        sighting = _Sighting(dialog, subject.releases, columns, self._noticed[1])
        request = await self._read(sighting, verdict)
        if request is None or sighting.releases != subject.releases or subject.waits_on_offer:
            subject.poke(0.05)
        elif subject.running:
            deliver = partial(self._deliver, sighting)
            self._asked = sighting, self._postings.post(request, sighting.fingerprint, deliver)

    async def _read(self, sighting: _Sighting, verdict: Verdict) -> Request | None:
        """None while a better text may still come."""
        subject, dialog, profile = self._subject, sighting.dialog, self._subject.session.profile
        waited = time.monotonic() - sighting.shown_at
        unused_for = time.monotonic() - subject.session.last_input
        if dialog is None:
            # An agent holds its dialog back for as long as the user types.
            patience = _TEXT_SECONDS if profile.box else _LOG_SECONDS
            return self._reported(verdict) if min(waited, unused_for) >= patience else None
        in_turn = subject.memory.in_turn and dialog.line is None
        expected = subject.has_own_hook or (in_turn and (subject.hook_given or subject.streamed))
        if (expected and waited < _CHANNEL_SECONDS) or (dialog.guessed and waited < _TEXT_SECONDS):
            return None
        if dialog.rule.peek:
            if opened := await peek(subject, dialog):
                sighting.dialog = opened[0]
            return opened[0].request if opened else None
        shown = dialog.request
        said = verdict.message if verdict.source == "report" else ""
        if dialog.rule.plan != "none" and shown.detail:
            shown = replace(shown, text=plan_title(shown.detail), plan=shown.detail, detail="")
        elif shown.text == dialog.rule.name and said:
            shown = replace(shown, text=said, source="report")
        if _may_be_logged(dialog, profile.logs_requests, in_turn):
            if logged := await self._logged(dialog, said):
                return logged
            if waited < (_LOG_SECONDS if shown.complete else _TEXT_SECONDS):
                return None
        # A prompt that a program is still writing, or only printing past, asks nothing yet.
        return shown if dialog.line is None or waited > 0.1 else None

    def _reported(self, verdict: Verdict) -> Request:
        report = self._subject.report
        permission = report and report.kind == "permission"
        screen = self._subject.view().text.strip("\n").splitlines()[-_UNKNOWN_LINES:]
        return Request(
            SignalKind.APPROVAL if permission else SignalKind.QUESTION,
            verdict.message or "It waits for you in its pane",
            source="report",
            detail="\n".join(screen),
        )

    async def _logged(self, dialog: Dialog, said: str) -> Request | None:
        from termdeck.agents.logged import logged_request

        subject, process = self._subject, self._subject.process
        summary = await subject.deck.part(Summaries).of(subject.session)
        if not (summary and process):
            return None
        return await asyncio.to_thread(logged_request, dialog, said, summary, process.cwd)

    async def _deliver(self, sighting: _Sighting, answer: Answer) -> None:
        subject = self._subject
        async with subject.lock:
            if not (self._asked and self._asked[0] is sighting and subject.running):
                raise RequestChanged(subject)
            pressing = Pressing(subject, sighting.fingerprint, sighting.releases)
            try:
                async with room_to_read(subject):
                    await pressing.answer(answer, sighting.shown_at)
            finally:
                self._stashed = self._stashed or pressing.stashed
            self.withdraw()
            self._noticed = None
            following = subject.judge().dialog if sighting.releases == subject.releases else None
            if not (following and following.rule.blocking):
                self._postings.unblock()


def _may_be_logged(dialog: Dialog, logs_requests: str, in_turn: bool) -> bool:
    """A plan may be proposed after its turn has ended."""
    if dialog.rule.plan != "none":
        return True
    if dialog.guessed:
        return False
    acts = dialog.request.paths or dialog.request.mcp_tool
    return in_turn and (logs_requests == "all" or (logs_requests == "edits" and bool(acts)))
