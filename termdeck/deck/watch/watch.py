"""Look at one running program whenever something may have changed, and no oftener."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from termdeck.agents.channels import HOOK_VARIABLE, PORT_VARIABLE
from termdeck.agents.verdict import REPORTED, Verdict
from termdeck.agents.view import squashed
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.watch.asking import Asking
from termdeck.deck.watch.enlarging import needs_room, room_to_read
from termdeck.deck.watch.identity import Identifying
from termdeck.deck.watch.progress import Progress
from termdeck.deck.watch.scanning import Scanning
from termdeck.deck.watch.subject import Memory, Subject
from termdeck.keeper.link import Kept
from termdeck.terminal.effects import Effect, Status, Title

LOOK_SECONDS = 0.15

_DOUBT_SECONDS = 0.4
"""A redraw passes through screens that mean nothing, so weak evidence must last this long."""
_START_SECONDS = 20.0
_TYPED_BYTES = 16_384


class Watch:
    def __init__(self, deck: Deck, session: Session, program: Kept, memory: Memory) -> None:
        self.subject = subject = Subject(deck, session, program, self.poke)
        subject.memory = memory
        self.progress = Progress(subject)
        self.asking = Asking(subject)
        self.scanning = Scanning(subject)
        self.identifying = Identifying(subject)
        self.due: asyncio.TimerHandle | None = None
        self._woken = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._began = time.monotonic()
        self._doubted_at: float | None = None
        self._closer: tuple[object, Verdict, float] | None = None
        """The last screen that was read enlarged, what that showed, and when."""
        self._last_report: Status | None = subject.report
        self._entered_at = 0.0
        self._alternate = False
        self._judged: Status | None = None
        self._wanted_at = 0.0

    def start(self, kept: bool) -> None:
        self._tasks.append(self.subject.deck.events.spawn(self._run(kept)))

    def poke(self, delay: float) -> None:
        loop = asyncio.get_running_loop()
        if self.due is None or loop.time() + delay < self.due.when():
            if self.due:
                self.due.cancel()
            self.due = loop.call_later(delay, self._wake)

    def effected(self, effect: Effect) -> None:
        if isinstance(effect, Title):
            self.subject.title = effect.text
            self.identifying.hinted = True
        elif isinstance(effect, Status):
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
            if subject.report is None and subject.session.profile.box:
                prompt = subject.verdict.draft or data.removeprefix(b"\x1b[200~").decode("latin-1")
                if subject.verdict.draft is not None and prompt.strip()[:1] not in "/!":
                    self.progress.submitted()
        if self.due is None:
            self.poke(LOOK_SECONDS)

    def end(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self.due:
            self.due.cancel()
        self.asking.end()
        self.scanning.end()
        self.progress.end()

    def _wake(self) -> None:
        self.due = None
        self._woken.set()

    def _reported(self) -> None:
        subject, before = self.subject, self._last_report
        report = self._last_report = subject.report
        waited = before is not None and before.state == "blocked"
        if (
            waited
            and before
            and not (report and report.state == "blocked" and report.id == before.id)
        ):
            subject.releases += 1
            # A hook that lost to a key goes on waiting.
            subject.offers[:] = [offer for offer in subject.offers if subject.streamed and offer.id]
        if report and subject.session.is_agent:
            if subject.streamed and report.state == "blocked" and not subject.memory.in_turn:
                self.progress.heard(State.WORKING)
            self.progress.heard(REPORTED[report.state])
        self.poke(0.02)

    async def _run(self, kept: bool) -> None:
        subject = self.subject
        if subject.session.profile.channel != "none":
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
            subject.expects_hook = HOOK_VARIABLE in env
            if kept and subject.report and subject.report.state == "blocked":
                self.asking.hook_lost = subject.releases
        elif env.get(PORT_VARIABLE, "").isdigit():
            from termdeck.deck.watch.stream import Stream

            stream = Stream(subject, env, self._reported, self.identifying.adopt)
            self._tasks.append(subject.deck.events.spawn(stream.follow()))
            if kept:
                await subject.until(lambda: subject.streamed, 3)

    async def _look(self) -> None:
        subject, session = self.subject, self.subject.session
        logged = bool(session.profile.log_format)
        if not subject.launched_agent:
            await self._follow_job()
        await self.scanning.scan_output(skip=logged or bool(session.profile.log_format))
        verdict = await self._verdict()
        if verdict is None or not subject.running:
            return
        subject.verdict = verdict
        if session.is_agent:
            await self.identifying.follow_conversation(verdict.state)
            if subject.report is not self._judged:
                self.poke(0)
                return
        # The request goes first: whoever waits for `blocked` expects to find it in the inbox.
        if verdict.state is State.BLOCKED:
            self.progress.before_block()
        await self.asking.follow(verdict)
        waits = verdict.state is State.BLOCKED and self.asking.signal is None
        if subject.running and not waits and subject.report is self._judged:
            self.progress.settle(verdict)

    async def _follow_job(self) -> None:
        subject, session = self.subject, self.subject.session
        if session.terminal.screen.alternate != self._alternate:
            self._alternate = self.identifying.hinted = not self._alternate
        agent, job = session.profile.name, subject.job
        await self.identifying.follow_job()
        if session.profile.name != agent:
            self.progress.end_turn()
        if subject.interactive:
            self.scanning.follow_job()
            if job and subject.job != job:
                subject.stale_report = subject.stale_report if subject.job else subject.report
            # A job that prints nothing may not have the terminal yet.
            if time.monotonic() - self._entered_at < 1.5 and not session.is_agent:
                self.identifying.hinted = True
                self.poke(0.4)

    async def _verdict(self) -> Verdict | None:
        """None while the evidence is too fresh to act on."""
        subject, session, now = self.subject, self.subject.session, time.monotonic()
        self._judged = subject.report
        verdict = subject.judge()
        if not session.is_agent:
            return self._by_process(verdict)
        if needs_room(subject, verdict):
            closer = await self._look_closer(verdict)
            if closer is None:
                return None
            verdict = closer
        if verdict.state is State.UNKNOWN and session.state is State.STARTING:
            drawn = subject.view().text.strip() and subject.quiet_for() > 2
            if not drawn and now - self._began < _START_SECONDS:
                self.poke(1)
                return None
        weak = verdict.state is State.UNKNOWN or (
            verdict.source == "screen" and subject.memory.in_turn and verdict.state in _RESTING
        )
        if not weak or verdict.state is session.state:
            self._doubted_at = None
            return verdict
        self._doubted_at = self._doubted_at or now
        if now - self._doubted_at < _DOUBT_SECONDS:
            self.poke(LOOK_SECONDS)
            return None
        self._doubted_at = None
        return verdict

    def _by_process(self, verdict: Verdict) -> Verdict:
        subject = self.subject
        at_prompt = subject.interactive and subject.job is None
        # At its prompt a shell may show such a line only because it is being typed.
        typing = at_prompt and not subject.typed.endswith((b"\r", b"\n")) and subject.typed
        if verdict.dialog and typing and self.asking.signal is None:
            verdict = replace(verdict, state=State.UNKNOWN, dialog=None)
        if verdict.state is not State.UNKNOWN:
            return verdict
        if at_prompt:
            return Verdict(State.IDLE, "process", "the shell has no job in the foreground")
        what = "a job has the foreground" if subject.interactive else "its program is running"
        return Verdict(State.WORKING, "process", what)

    async def _look_closer(self, verdict: Verdict) -> Verdict | None:
        subject, now = self.subject, time.monotonic()
        if self.asking.is_settled():
            return replace(verdict, dialog=None)
        shown = verdict.dialog.shown if verdict.dialog else subject.view().text
        glance = (subject.releases, subject.report, squashed(shown))
        if self._closer and self._closer[0] == glance:
            return self._closer[1]
        if not glance[2]:
            return verdict
        expected = verdict.dialog or verdict.state is State.BLOCKED
        # Resizing holds the pane still, so it waits for a pause in the typing.
        rested = now - subject.session.last_input > (0.2 if expected else 1)
        again = self._closer and self._closer[0][0] == glance[0] and now - self._closer[2] < 1  # type: ignore[index]
        # A report comes before its dialog, which may well fit.
        drawn = verdict.dialog or subject.quiet_for() > 0.06 or now - self._wanted_at > 0.5
        if not rested or again or not drawn:
            self._wanted_at = self._wanted_at if now - self._wanted_at < 2 else now
            self.poke(0.04 if rested and not again else 0.2)
            return None
        async with room_to_read(subject):
            closer = subject.judge()
        if closer.dialog or closer.state is not State.BLOCKED or now - self._wanted_at > 1:
            self._closer = glance, closer, time.monotonic()
        return closer


_RESTING = (State.IDLE, State.ERROR)
