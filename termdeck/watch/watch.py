"""Look at one running program whenever something may have changed, and no more often."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from termdeck.agents.channel import Channel, ChannelState, Offer, OffersEnded, channel_of
from termdeck.agents.markers import plain_text
from termdeck.agents.verdict import Verdict, trouble_named
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.output import Output
from termdeck.deck.popups import POPUP_PREFIX
from termdeck.deck.session import Session
from termdeck.deck.session_events import Prompted
from termdeck.deck.summaries import Summaries
from termdeck.keeper.link import Kept
from termdeck.terminal.effects import Effect, ProgramReport, Title
from termdeck.watch import timing
from termdeck.watch.decide import decide
from termdeck.watch.evidence import Conclusion, Doubts, WatchEvidence
from termdeck.watch.identity import AgentTracker
from termdeck.watch.keys import RecentInput
from termdeck.watch.marker_signals import MarkerSignals
from termdeck.watch.memory import WatchMemory
from termdeck.watch.offers import Offers
from termdeck.watch.open_questions import OpenQuestions
from termdeck.watch.postings import Postings
from termdeck.watch.program import WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.screen_requests import ScreenRequests
from termdeck.watch.signs import SignCollector
from termdeck.watch.state import StateTracker
from termdeck.watch.turn import TurnTracker

if TYPE_CHECKING:
    from termdeck.agents.recognise import Identity, Process


class Watch:
    def __init__(
        self, deck: Deck, session: Session, kept: Kept, title: str, stored: Mapping[str, Any]
    ) -> None:
        """Each part is given those above it that it uses, and changes only its own fields."""
        self._session = session
        self.program = program = WatchedProgram(
            deck, session, kept, session.is_agent, session.is_shell
        )
        self._memory = memory = WatchMemory(deck, session, stored)
        self._input = typed = RecentInput()
        self._reports = reports = Reports(session)
        self._turn = turn = TurnTracker(program, memory)
        self._signs = signs = SignCollector(program, turn, memory)
        self._screen = screen = ScreenReader(program, reports, signs, title)
        self._state = state = StateTracker(program, reports, screen, turn, memory)
        self._agent = agent = AgentTracker(program, reports, screen, typed, turn, memory)
        self._postings = postings = Postings(program, agent)
        self._requests = ScreenRequests(program, reports, screen, state, postings, agent)
        self._questions = OpenQuestions(program, reports, screen, turn, postings)
        self.offers = Offers(program, reports, screen, state, postings, self._requests)
        self.markers = MarkerSignals(program, screen, typed, agent, memory)
        self._tasks: list[asyncio.Task[None]] = []
        self._began_at = time.monotonic()
        self._doubts = Doubts()

    def start(self, kept: bool) -> None:
        if not kept:
            self._memory.save()
        elif self._session.id.startswith(POPUP_PREFIX):
            # A popup becomes a session because of an agent, whose signs came before this watch.
            self._agent.suspect_agent()
        self._tasks.append(self.program.deck.events.spawn(self._run(kept)))

    def end(self) -> None:
        for task in self._tasks:
            task.cancel()
        self.program.look.cancel()
        self.offers.withdraw(self.offers.waiting())
        self._requests.withdraw()
        self._questions.withdraw()
        self._postings.drop_inherited()
        self.markers.withdraw()
        self._state.end()

    def on_output(self, data: bytes) -> None:
        self.markers.on_output(data)
        session, look = self._session, self.program.look
        reacts = session.last_output - session.last_input < timing.RECENT_INPUT
        if session.state is not State.WORKING or reacts:
            look.within()
        elif not look.is_set or self._signs.applies:  # Its next look may be far off.
            said = self.verdict.source == "report" and self.verdict.state is State.WORKING
            beat = timing.REPORTED_LOOK if said else timing.BUSY_LOOK
            look.within(beat - time.monotonic() % beat)

    def on_effect(self, effect: Effect) -> None:
        self._signs.on_effect(effect)
        if isinstance(effect, Title):
            self._screen.note_title(effect.text)
            self._agent.suspect_agent()
        elif isinstance(effect, ProgramReport):
            self._agent.suspect_agent()
            self.offers.follow_report()

    def on_input(self, data: bytes) -> None:
        self._turn.on_input(data)
        self._state.mark_seen()
        self._input.add(data)
        if self._signs.applies and self._signs.on_input(data):
            self._state.note_prompt()
        if data.endswith((b"\r", b"\n")):
            self.markers.on_enter()
            if (draft := self.verdict.draft) is not None:
                # What was typed since the last look is not in the draft yet.
                prompt = (draft or plain_text(self._input.data)).strip()
                if prompt and prompt[0] not in "/!":
                    self._state.note_prompt()
                    if draft and not self._session.profile.log_format:
                        self.program.deck.events.emit(Prompted(self._session, prompt))
        self.program.look.within()

    def on_seen(self) -> None:
        self._state.mark_seen()

    async def _run(self, kept: bool) -> None:
        program = self.program
        if channel := self._channel():
            with suppress(TermdeckError):
                env = await program.deck.keeper.environment(program.kept.handle)
                listening = program.deck.events.spawn(self._listen(channel, env))
                self._tasks.append(listening)
                if kept:
                    await program.until(
                        lambda: self._reports.channel.connected or listening.done(),
                        timing.RECONNECT,
                    )
        while True:
            try:
                await program.deck.part(Output).catch_up(self._session)
                async with program.lock:
                    await self._look()
            except Exception as error:
                program.deck.events.report(error)
                await asyncio.sleep(timing.AFTER_FAULT)
            await program.look.wait()

    def _channel(self) -> Channel | None:
        """None reaches into a container."""
        contained = self._session.record.image
        return None if contained else channel_of(self._session.profile)

    async def _listen(self, channel: Channel, env: Mapping[str, str]) -> None:
        offers = self.offers
        async for news in channel.listen(env):
            if isinstance(news, Offer):
                if all(offer.id != news.id for offer in offers.waiting()):
                    offers.add(news)
            elif isinstance(news, OffersEnded):
                offers.withdraw(
                    [one for one in offers.waiting() if one.id in news.ids], news.denied
                )
            elif not isinstance(news, ChannelState):
                self._agent.take_from_channel(news)
            elif news != (before := self._reports.channel):
                self._reports.note_channel(news)
                if not news.connected:
                    offers.withdraw(offers.waiting())
                if news.report != before.report:
                    offers.follow_report()

    async def _look(self) -> None:
        session, reports = self._session, self._reports
        had_log = bool(session.profile.log_format)
        if not self.program.is_agent:
            await self._follow_job()
        await self.markers.scan_output(skip=had_log or bool(session.profile.log_format))
        if session.is_agent:
            await self._agent.follow_conversation(has_draft=bool(self.verdict.draft))
        if self._signs.applies and not reports.current and (process := self._agent.process):
            await self._signs.sample_processes(process.pid)
        self.offers.follow_dialog()
        # A report that comes during a wait below asks for another look, and voids this one.
        report = reports.current
        retried = await self._retried_error()
        conclusion = await self._conclude()
        if conclusion.too_early or reports.current != report:
            return
        verdict = conclusion.verdict
        if retried and verdict.state is State.WORKING and not verdict.retrying:
            verdict = replace(verdict, retrying=True, message=retried)
        elif verdict.state is State.ERROR and not verdict.message:
            verdict = replace(verdict, message=await self._logged_error())  # It may be out of view.
        elif verdict.state is State.IDLE and (error := await self._hidden_error()):
            verdict = verdict.with_logged_error(error)
        self._state.believe(verdict)
        await self._requests.carry_out(conclusion)
        await self._questions.follow(verdict)
        if verdict.state is State.BLOCKED and not (self._requests.posted or reports.waits_on_offer):
            return  # A dialog that only the screen shows is not believed until it has been read.
        if verdict.state not in (State.UNKNOWN, State.STARTING):
            self._drop_inherited()
        if reports.current == report:
            before = session.state
            self._state.settle(verdict)
            if self._signs.applies and self._signs.follow_state(self._screen.view()):
                self._state.end_turn()
            if session.is_agent and session.state is not before:
                self.program.look.within()  # Its conversation may have changed with it.

    async def _retried_error(self) -> str:
        """What it retries, if it is an agent that shows only its spinner meanwhile."""
        waiting = self._session.profile.silent_retry
        if not (waiting and self._turn.is_open and waiting.search(self._screen.view().text)):
            return ""
        return await self._logged_error(after=self._turn.ended_at)

    async def _hidden_error(self) -> str:
        """The error that its latest turn ended in, if a low pane may have no room for that."""
        session, turn = self._session, self._turn
        in_turn = turn.is_open or self._state.prompt_submitted
        failed = session.state is State.ERROR and not in_turn
        if not (session.profile.errors_scroll_away and (failed or in_turn)):
            return ""
        return await self._logged_error(after=0 if failed else turn.ended_at)

    async def _logged_error(self, after: float = 0) -> str:
        summary = await self.program.deck.part(Summaries).of(self._session)
        return summary.last_error if summary and summary.last_entry_at > after else ""

    async def _conclude(self) -> Conclusion:
        conclusion = decide(self._evidence(self._doubts))
        if wanted := conclusion.enlarge:
            async with self._screen.enlarged():
                verdict = self._screen.judge()
            closer = replace(wanted, verdict=verdict, at=time.monotonic())
            evidence = self._evidence(replace(conclusion.doubts, closer=closer))
            conclusion = decide(replace(evidence, just_enlarged=True))
        self._doubts = conclusion.doubts
        if conclusion.look_again is not None:
            self.program.look.within(conclusion.look_again)
        return conclusion

    def _evidence(self, doubts: Doubts) -> WatchEvidence:
        session, reports, process = self._session, self._reports, self._agent.process
        view, channel = self._screen.view(), self._channel()
        return WatchEvidence(
            now=time.monotonic(),
            began_at=self._began_at,
            profile=session.profile,
            state=session.state,
            seen=self._screen.judge(view),
            text=view.text,
            title=view.title,
            size=self._screen.size,
            alternate=view.alternate,
            last_input=session.last_input,
            last_output=session.last_output,
            report=reports.current,
            releases=reports.releases,
            released_at=reports.released_at,
            waits_on_offer=reports.waits_on_offer,
            channel=reports.channel,
            channel_always_open=channel is not None and channel.always_open,
            is_shell=self.program.is_shell,
            has_job=self._agent.job is not None,
            mid_line=self._input.data[-1:] not in b"\r\n",
            arguments=process.arguments if process else (),
            in_turn=self._turn.is_open,
            prompt_submitted=self._state.prompt_submitted,
            noticed=self._requests.noticed,
            posted=self._requests.posted,
            answering=self._requests.answering,
            doubts=doubts,
        )

    def _drop_inherited(self) -> None:
        """A hook gets a moment to bring its request again, and a log to show a dropped question."""
        state, channel = self._reports.channel, self._channel()
        may_offer = (state.connected and not state.report) or (channel and channel.always_open)
        logs_questions = any(rule.call for rule in self._session.profile.dialogs)
        left = self._began_at + timing.RECONNECT - time.monotonic()
        if left > 0 and (may_offer or logs_questions):
            self.program.look.within(left)
        else:
            self._postings.drop_inherited()

    async def _follow_job(self) -> None:
        session, agent, before = self._session, self._agent, self._agent.job
        await agent.follow_job()
        if not self.program.is_shell:
            return
        job_ended = before and agent.job != before
        if job_ended:
            self._reports.discard()
        if job_ended or not session.is_agent:
            self._questions.withdraw()
            self._signs.forget()
            self._state.end_turn()
        self.markers.follow_job()
        if time.monotonic() - self._input.entered_at < timing.JOB_START and not session.is_agent:
            agent.suspect_agent()
            self.program.look.within(timing.JOB_RECHECK)

    @property
    def verdict(self) -> Verdict:
        """The last one that was believed."""
        return self._state.verdict

    def judge(self) -> Verdict:
        """What the screen and the report say at this moment."""
        return self._screen.judge()

    @property
    def typed_agent(self) -> "Process | None":
        """The process of an agent that was typed into this shell."""
        return self._agent.process if self.program.is_shell else None

    @property
    def conversation(self) -> "Identity | None":
        return self._agent.known

    @asynccontextmanager
    async def room_to_type(self) -> AsyncIterator[None]:
        """A larger screen, if the input box was found on one. The watch goes on meanwhile."""
        if self.verdict.draft is None:
            yield
            return
        room = AsyncExitStack()
        async with self.program.lock:
            await room.enter_async_context(self._screen.enlarged())
        try:
            yield
        finally:
            async with self.program.lock:
                await room.aclose()

    async def explain(self) -> dict[str, object]:
        """What `termdeck explain` prints."""
        session, reports = self._session, self._reports
        signal = next(iter(self._postings.pending()), None)
        async with self.program.lock:
            verdict, report, known = self.verdict, reports.current, self.conversation
        inferred = []
        if session.is_agent and not self.program.is_agent:
            inferred.append("the agent, from the foreground job's command line")
        if verdict.source == "screen":
            inferred.append("the state, from the screen")
        if known and not known.exact:
            inferred.append(f"the conversation, from {known.source}")
        if signal and signal.source == "screen":
            inferred.append("the request, from the screen")
        troubled = verdict.state is State.ERROR or "retry" in verdict.message.lower()
        way = "OSC 7501" if report is reports.own else "its hook"
        way = "its event stream" if reports.channel.report else way
        return {
            "state": session.state,
            "source": verdict.source,
            "reason": verdict.reason + (f" through {way}" if verdict.source == "report" else ""),
            "message": trouble_named(verdict.message) if troubled else verdict.message,
            "report": report and report.state,
            "dialog": verdict.dialog and verdict.dialog.rule.name,
            "input_box": None if verdict.draft is None else "a draft" if verdict.draft else "empty",
            "stalled": self._state.stalled,
            "signal": signal and signal.id,
            "agent": session.profile.name,
            "conversation": session.record.conversation,
            "conversation_source": known and known.source,
            "inferred": "; ".join(inferred),
        }
