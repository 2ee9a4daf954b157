"""Look at one running program whenever something may have changed, and no oftener."""

import asyncio
import time
from contextlib import suppress

from termdeck.agents.channel import HOOK_VARIABLE, PORT_VARIABLE
from termdeck.agents.markers import plain_text
from termdeck.agents.verdict import leading_report
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.keeper.link import Kept
from termdeck.terminal.effects import Effect, ProgramReport, Title
from termdeck.watch.decide import Judging
from termdeck.watch.identity import Identifying
from termdeck.watch.marker_signals import Scanning
from termdeck.watch.memory import Memory
from termdeck.watch.offers import Offers
from termdeck.watch.open_questions import OpenQuestions
from termdeck.watch.postings import Postings
from termdeck.watch.program import Subject
from termdeck.watch.screen_requests import Asking
from termdeck.watch.state import Progress

_LOOK_SECONDS = 0.15
_BUSY_LOOK_SECONDS = 0.75
"""How often a program is looked at while it only goes on working, with nobody typing in it."""
_TYPED_BYTES = 16_384
_RECONNECT_SECONDS = 3.0


class Watch:
    def __init__(self, deck: Deck, session: Session, program: Kept, memory: Memory) -> None:
        self.subject = subject = Subject(deck, session, program, self.poke)
        subject.memory = memory
        self.progress = Progress(subject)
        self.postings = Postings(subject)
        self.offers = Offers(subject, self.postings, self._reported)
        self.asking = Asking(subject, self.postings)
        self.open_questions = OpenQuestions(subject, self.postings)
        self.scanning = Scanning(subject)
        self.identifying = Identifying(subject)
        self._due: asyncio.TimerHandle | None = None
        self._woken = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._judging = Judging(subject)
        self._last_report: ProgramReport | None = subject.report
        self._began = time.monotonic()
        self._entered_at = 0.0
        self._alternate = False

    def start(self, kept: bool) -> None:
        self._tasks.append(self.subject.deck.events.spawn(self._run(kept)))

    def poke(self, delay: float = _LOOK_SECONDS) -> None:
        loop = asyncio.get_running_loop()
        if self._due is None or loop.time() + delay < self._due.when():
            if self._due:
                self._due.cancel()
            self._due = loop.call_later(delay, self._wake)

    def fed(self, data: bytes) -> None:
        self.scanning.fed(data)
        session = self.subject.session
        if session.state is not State.WORKING or session.last_output - session.last_input < 2:
            self.poke()
        elif self._due is None:
            # On a beat that all watches share, so that they wake the loop once.
            self.poke(_BUSY_LOOK_SECONDS - time.monotonic() % _BUSY_LOOK_SECONDS)

    def effected(self, effect: Effect) -> None:
        if isinstance(effect, Title):
            self.subject.title = effect.text
            self.identifying.hinted = True
        elif isinstance(effect, ProgramReport):
            self.identifying.hinted = True
            self._reported()

    def typed(self, data: bytes) -> None:
        subject = self.subject
        if subject.session.unseen:
            self.progress.seen()
        fresh = time.monotonic() - self._entered_at > 1 and subject.typed.endswith(b"\r")
        subject.typed = data[-_TYPED_BYTES:] if fresh else (subject.typed + data)[-_TYPED_BYTES:]
        if data.endswith((b"\r", b"\n")):
            self._entered_at = time.monotonic()
            self.scanning.submitted()
            if (draft := subject.verdict.draft) is not None:
                # What was typed since the last look is not in the draft yet.
                prompt = (draft or plain_text(subject.typed)).strip()
                if prompt and prompt[0] not in "/!":
                    self.progress.submitted()
        self.poke()

    def end(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._due:
            self._due.cancel()
        self.offers.withdraw(lambda _: True)
        self.asking.withdraw()
        self.open_questions.withdraw()
        self.postings.drop_inherited()
        self.scanning.end()
        self.progress.end()

    def _wake(self) -> None:
        self._due = None
        self._woken.set()

    def _reported(self) -> None:
        subject, before = self.subject, self._last_report
        if not subject.running:
            return
        report = self._last_report = subject.report
        waited = before is not None and before.state == "blocked"
        if (
            waited
            and before
            and not (report and report.state == "blocked" and report.id == before.id)
        ):
            subject.releases += 1
            subject.released_at = time.monotonic()
        if report and subject.session.is_agent:
            self.progress.reported(before, report)
        if report and report.state == "blocked" and report != before:
            # Reading its dialog may take seconds, which the state does not wait for.
            subject.verdict = subject.judge()
            self.progress.before_block()
            self.progress.settle(subject.verdict)
        self.offers.follow()
        if subject.waits_on_offer:
            self.asking.withdraw()
        self.poke(0.02)

    async def _run(self, kept: bool) -> None:
        subject = self.subject
        if subject.session.profile.channel in ("claude-hook", "opencode-events"):
            with suppress(TermdeckError):
                await self._open_channel(kept)
        while True:
            self._woken.clear()
            try:
                async with subject.lock:
                    await self._look()
            except Exception as error:
                subject.deck.events.report(error)
                await asyncio.sleep(5)
            await self._woken.wait()

    async def _open_channel(self, kept: bool) -> None:
        subject = self.subject
        env = await subject.deck.keeper.environment(subject.program.handle)
        channel = subject.session.profile.channel
        if channel == "claude-hook":
            subject.hook_given = bool(env.get(HOOK_VARIABLE))
        elif env.get(PORT_VARIABLE, "").isdigit():
            from termdeck.watch.stream import Stream

            stream = Stream(subject, self.offers, env, self._reported, self.identifying.adopt)
            self._tasks.append(subject.deck.events.spawn(stream.follow()))
            if kept:
                await subject.until(lambda: subject.streamed, 3)

    async def _look(self) -> None:
        subject, session = self.subject, self.subject.session
        logged = bool(session.profile.log_format)
        if not subject.launched_agent:
            await self._follow_job()
        await self.scanning.scan_output(skip=logged or bool(session.profile.log_format))
        if session.is_agent:
            await self.identifying.follow_conversation()
        # A report that comes during a wait below asks for another look, and voids this one.
        self.offers.follow()
        report = subject.report
        verdict = await self._judging.verdict(self.asking.has_request)
        if verdict is None or subject.report != report:
            return
        subject.verdict = verdict
        if verdict.state is State.BLOCKED:
            self.progress.before_block()
        await self.asking.follow(verdict)
        await self.open_questions.follow(verdict)
        # A dialog that only the screen shows is not believed until it has been read.
        unread = verdict.state is State.BLOCKED and not self._has_request
        if not unread and verdict.state not in (State.UNKNOWN, State.STARTING):
            self._drop_inherited()
        if not unread and subject.report == report:
            before = session.state
            self.progress.settle(verdict)
            if session.is_agent and session.state is not before:
                self.poke()  # Its conversation may have changed with it.

    @property
    def _has_request(self) -> bool:
        return self.asking.has_request or self.subject.waits_on_offer

    def _drop_inherited(self) -> None:
        """A hook gets a moment to bring its request again, and a log to show a dropped question."""
        subject = self.subject
        early = self._began + _RECONNECT_SECONDS - time.monotonic()
        logged = any(rule.call for rule in subject.session.profile.dialogs)
        if early > 0 and (subject.hook_given or subject.has_own_hook or logged):
            self.poke(early)
        else:
            self.postings.drop_inherited()

    async def _follow_job(self) -> None:
        subject, session = self.subject, self.subject.session
        if session.terminal.screen.alternate != self._alternate:
            self._alternate = not self._alternate
            self.identifying.hinted = True
        job = subject.job
        await self.identifying.follow_job()
        if not subject.interactive:
            return
        if job and subject.job != job:
            subject.stale_report = leading_report(session.reports)
        if not session.is_agent or (job and subject.job != job):
            self.open_questions.withdraw()
            self.progress.end_turn()
        self.scanning.follow_job()
        # A job that prints nothing may not have the terminal yet.
        if time.monotonic() - self._entered_at < 1.5 and not session.is_agent:
            self.identifying.hinted = True
            self.poke(0.4)
