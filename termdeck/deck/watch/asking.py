"""Keep the inbox equal to what one program waits for, and carry the answers back."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from functools import partial

from termdeck.agents.dialogs import Dialog, is_shown_as
from termdeck.agents.request import Request
from termdeck.agents.verdict import Verdict
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind
from termdeck.deck.signals import GONE, Answer, Signals, new_signal
from termdeck.deck.watch.enlarging import room_to_read
from termdeck.deck.watch.memory import REQUEST_ORIGIN
from termdeck.deck.watch.pressing import (
    CONFIRM_SECONDS,
    Pressing,
    RequestChanged,
    press,
    unconfirmed,
)
from termdeck.deck.watch.subject import Offer, Subject

_TEXT_SECONDS = 2.5
"""How long a better text is waited for: a dialog after its report, a hook after its dialog."""
_LOG_SECONDS = 0.6


@dataclass
class _Asked:
    request: Request
    fingerprint: str
    releases: int
    offer: Offer | None = None
    line: int | None = None
    columns: int = 0
    shown_at: float = field(default_factory=time.monotonic)


class Asking:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._signals = subject.deck.part(Signals)
        self.signal: Signal | None = None
        self._asked: _Asked | None = None
        self._noticed: tuple[object, float] | None = None
        self.hook_lost: int | None = None
        """The count of releases during which no hook will come: it ended with the last server."""
        self._missed = 0
        """Looks in a row that found no dialog, on a screen that may be half drawn."""
        self._stashed = False
        self._answered_at = 0.0
        self._inherited = [
            signal
            for signal in self._signals.pending()
            if self._signals.origin(signal).startswith(self._origin(""))
        ]

    async def follow(self, verdict: Verdict) -> None:
        subject = self._subject
        if self.signal and self.signal.id in self._signals.deciding:
            subject.poke(0.1)
            return
        if self._asked and self._still_stands(self._asked, verdict):
            return
        self._withdraw()
        if verdict.dialog or verdict.state is State.BLOCKED:
            releases = subject.releases
            asked = await self._read(verdict)
            if asked is None or releases != subject.releases:
                subject.poke(0.05)
            elif subject.running:
                self._raise(asked)
            return
        self._noticed = None
        if verdict.state not in (State.UNKNOWN, State.STARTING):
            self._drop_inherited()
        if self._stashed and verdict.draft is not None:
            self._stashed = False
            if not verdict.draft:
                press(subject, *subject.session.profile.stash_keys)

    def end(self) -> None:
        if not (self.signal and self.signal.id in self._signals.deciding):
            self._withdraw()
        self._drop_inherited()

    def _still_stands(self, asked: _Asked, verdict: Verdict) -> bool:
        subject, dialog = self._subject, verdict.dialog
        if asked.offer and asked.offer.id:
            return asked.offer in subject.offers
        if asked.releases != subject.releases or any(offer.id for offer in subject.offers):
            return False
        if dialog is None:
            if drawing := subject.quiet_for() < 0.05 and asked.line is None:
                subject.poke(0.1)
                self._missed += 1
            return verdict.state is State.BLOCKED or (drawing and self._missed < 3)
        self._missed = 0
        if asked.offer and not asked.fingerprint:
            return True
        moved = (
            dialog.line != asked.line and asked.columns == subject.session.terminal.screen.columns
        )
        return dialog.fingerprint == asked.fingerprint and not moved

    async def _read(self, verdict: Verdict) -> _Asked | None:
        """None while a better text may still come."""
        subject, dialog = self._subject, verdict.dialog
        columns = subject.session.terminal.screen.columns
        if first := next((offer for offer in subject.offers if offer.id), None):
            return _Asked(
                first.request, f"{first.id}/{len(first.answers)}", subject.releases, first
            )
        key = (subject.releases, dialog and dialog.fingerprint)
        if self._noticed is None or self._noticed[0] != key:
            self._noticed = key, time.monotonic()
        waited = time.monotonic() - self._noticed[1]
        made = partial(
            _Asked,
            fingerprint=dialog.fingerprint if dialog else "",
            releases=subject.releases,
            line=dialog.line if dialog else None,
            columns=columns,
            shown_at=self._noticed[1],
        )
        if dialog is None:
            # An agent holds its dialog back for as long as the user types.
            paused = min(waited, time.monotonic() - subject.session.last_input)
            if paused < (_TEXT_SECONDS if subject.session.profile.box else _LOG_SECONDS):
                return None
            offer = next(iter(subject.offers), None)
            return made(offer.request if offer else self._reported(verdict), offer=offer)
        shown = dialog.request
        for offer in subject.offers:
            if is_shown_as(offer.request, shown):
                return made(replace(offer.request, always=shown.always), offer=offer)
        in_turn = subject.memory.in_turn and dialog.line is None
        hooked = subject.hook_given and self.hook_lost != subject.releases
        expected = subject.has_own_hook or (in_turn and (hooked or subject.streamed))
        if expected and waited < _TEXT_SECONDS:
            return None
        if shown.text == dialog.rule.name and verdict.source == "report" and verdict.message:
            shown = replace(shown, text=verdict.message, source="report")
        logs = subject.session.profile.logs_requests
        if in_turn and (logs == "all" or (logs == "edits" and shown.paths)):
            if logged := await self._logged(dialog):
                paths = shown.paths if shown.complete and shown.paths else logged.paths
                return made(replace(logged, always=shown.always, paths=paths))
            if waited < _LOG_SECONDS:
                return None
        # A prompt that a program is still writing, or only printing past, asks nothing yet.
        return made(shown) if dialog.line is None or waited > 0.1 else None

    def _reported(self, verdict: Verdict) -> Request:
        report = self._subject.report
        kind = (
            SignalKind.APPROVAL if report and report.kind == "permission" else SignalKind.QUESTION
        )
        return Request(kind, verdict.message or "It waits for you in its pane", source="report")

    async def _logged(self, dialog: Dialog) -> Request | None:
        from termdeck.agents.exact import logged_requests
        from termdeck.agents.logs.formats import log_format

        session, process = self._subject.session, self._subject.process
        if not (process and session.record.conversation and session.profile.log_format):
            return None
        logs = log_format(session.profile.log_format)
        summary = await asyncio.to_thread(logs.summary, session.record.conversation, process.env)
        calls = list(summary.pending.values()) if summary else []
        logged = await asyncio.to_thread(
            lambda: [r for c in calls for r in logged_requests(c, process.cwd)]
        )
        fitting = [request for request in logged if is_shown_as(request, dialog.request)]
        return fitting[0] if fitting and all(one == fitting[0] for one in fitting) else None

    def _raise(self, asked: _Asked) -> None:
        origin = self._origin(asked.fingerprint)
        deliver = partial(self._deliver, asked)
        request = asked.request
        for signal in self._inherited:
            same_edit = not (signal.diff and request.diff) or signal.diff == request.diff
            same = same_edit and (request.source != "report" or signal.text == request.text)
            if signal.pending and self._signals.origin(signal) == origin and same:
                self._inherited.remove(signal)
                self._signals.deliveries[signal.id] = deliver
                self._drop_inherited()
                self.signal, self._asked = signal, asked
                return
        self._drop_inherited()
        blank = new_signal(self._subject.session.id, request.kind, request.text)
        self.signal, self._asked = replace(blank, **vars(request)), asked
        self._signals.add(self.signal, deliver, origin)

    def _withdraw(self) -> None:
        if self.signal and self._asked:
            last_input = self._subject.session.last_input
            if last_input > max(self._asked.shown_at, self._answered_at):
                self._signals.resolve(self.signal, "answered", "pane")
            else:
                self._signals.resolve(self.signal, GONE)
        self.signal = self._asked = None

    def _drop_inherited(self) -> None:
        while self._inherited:
            self._signals.resolve(self._inherited.pop())

    def _origin(self, fingerprint: str) -> str:
        return f"{REQUEST_ORIGIN}:{self._subject.program.key}:{fingerprint}"

    async def _deliver(self, asked: _Asked, answer: Answer) -> None:
        subject = self._subject
        try:
            async with subject.lock:
                if self._asked is not asked or not subject.running:
                    raise RequestChanged(subject)
                offer = asked.offer
                if offer in subject.offers and offer and (offer.id or answer.decision != "always"):
                    await self._send(asked, offer, answer)
                elif asked.fingerprint and not (offer and (offer.id or offer.answers)):
                    await self._press(asked, answer)
                elif offer:
                    raise RequestChanged(subject)
                else:
                    name = subject.session.name
                    raise TermdeckError(f"no rule knows {name}'s dialog; answer in its pane")
                self.signal = self._asked = self._noticed = None
                self._unblock()
        finally:
            self._answered_at = time.monotonic()
            subject.poke(0)
            if not subject.running and self.signal:
                asyncio.get_running_loop().call_soon(self._withdraw)

    def _unblock(self) -> None:
        """A script that goes on to wait for `blocked` means the next request, not this one."""
        subject, session = self._subject, self._subject.session
        if subject.running and session.state is State.BLOCKED:
            starting = session.is_agent and not subject.memory.in_turn
            subject.deck.sessions.set_state(session, State.STARTING if starting else State.WORKING)

    async def _send(self, asked: _Asked, offer: Offer, answer: Answer) -> None:
        subject = self._subject
        answers = [*offer.answers, answer.text] if answer.decision == "answer" else []
        if answers and len(answers) < len(offer.requests):
            # The screen stays at the first question, so from here on the offer alone counts.
            offer.answers = answers
            offer.id = offer.id or f"questions-{asked.fingerprint}"
            return
        before = subject.judge().dialog
        await offer.send(answer, answers)
        if offer in subject.offers:
            subject.offers.remove(offer)
        if not (subject.streamed or offer.unseen):
            waiting = Pressing(subject, before.fingerprint if before else "", asked.releases)
            if not await waiting.taken(CONFIRM_SECONDS):
                raise unconfirmed(subject)

    async def _press(self, asked: _Asked, answer: Answer) -> None:
        subject = self._subject
        pressing = Pressing(subject, asked.fingerprint, asked.releases)
        try:
            async with room_to_read(subject):
                await pressing.answer(answer, asked.shown_at)
        finally:
            self._stashed = self._stashed or pressing.stashed
        if asked.offer and asked.offer in subject.offers:
            subject.offers.remove(asked.offer)
