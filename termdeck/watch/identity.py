"""Keep track of which agent runs in a session, and of its conversation."""

import asyncio
import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.deck.events import Changed
from termdeck.deck.foreground import foreground_job
from termdeck.deck.naming import command_label
from termdeck.watch import timing
from termdeck.watch.keys import RecentInput
from termdeck.watch.memory import WatchMemory
from termdeck.watch.program import WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader
from termdeck.watch.turn import TurnTracker

if TYPE_CHECKING:
    from termdeck.agents.recognise import Identity, Process


@dataclass
class _IdentityMemory:
    identified: int = 0
    """The last process whose conversation was found."""


class AgentTracker:
    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        typed: RecentInput,
        turn: TurnTracker,
        memory: WatchMemory,
    ) -> None:
        self._program, self._session, self._deck = program, program.session, program.deck
        self._reports, self._screen, self._input, self._turn = reports, screen, typed, turn
        self._memory, self._stored = memory, memory.section(_IdentityMemory)
        self.job: int | None = None
        """The foreground process group, in a session that was not launched as an agent."""
        self.process: Process | None = None
        """The agent's, if there is one."""
        self.known: Identity | None = None
        self._suspected = self._alternate = False
        self._agent = ""
        self._sought_in: tuple[State, ...] = ()
        """The states in which its agent was last looked for below a wrapper."""
        self._named_job: int | None = None
        self._job_began_at = 0.0
        self._job_title = ""
        self._clue: tuple[object, ...] = ()
        self._checked_at = self._unsure_until = 0.0
        self._watched_since = time.monotonic()
        self._told_at = 0.0
        """When its channel last named the conversation."""
        self._pause = timing.CONVERSATION_RECHECK
        self._gathers = False
        """Its messages are told from others' by its screen, before they scroll away."""

    def suspect_agent(self) -> None:
        """The foreground job has behaved like an agent, so the next look searches it for one."""
        self._suspected = True

    async def follow_job(self) -> None:
        """Recognise an agent that is typed into a shell, or that a script starts."""
        program, session, deck = self._program, self._session, self._deck
        if session.terminal.screen.alternate != self._alternate:
            self._alternate, self._suspected = not self._alternate, True
        # A script seldom hands its terminal on, and an agent that it starts gives a hint.
        settled = self.job and not (program.is_shell or self._suspected or self._agent)
        job = self.job if settled else await foreground_job(deck, session)
        if not program.is_shell:
            job = job or program.kept.pid
        changed, self.job = job != self.job, job
        # A script can outlive the agent that it started.
        if changed or (self.process and not self.process.is_alive()):
            if self.process and self.known:
                await self._gather(self.process)  # Its last words.
            self._agent, self.process, self.known = "", None, None
            self._sought_in = ()
        if job and not self._agent and ((changed and program.is_shell) or self._suspected):
            from termdeck.agents.recognise import agent_in_job

            self._suspected = False
            if found := await asyncio.to_thread(agent_in_job, job, deck.profiles.programs):
                self._agent = found[0]
                await self._look_at(found[1], deck.profiles[self._agent].log_format)
        profile = deck.profiles.get(self._agent or session.record.agent, session.profile)
        if program.is_shell:
            await self._name_job()
        if profile is not session.profile:
            session.profile = profile
            # `idle` was the shell's state. Whoever waits for the agent must hear when it is ready.
            if session.is_agent and session.state is State.IDLE:
                deck.sessions.set_state(session, State.STARTING)
            deck.events.emit(Changed((self._session.id,)))

    async def _name_job(self) -> None:
        """A job may replace its program soon after it starts, so it is read again for a while."""
        from termdeck.deck.processes import arguments_of

        session, job, now = self._session, self.job, time.monotonic()
        if job is None:
            # A shell may set a title of its own at its prompt, and that one is not spent.
            session.spent_title = self._job_title or session.spent_title
            self._named_job, self._job_title = None, ""
            self._deck.sessions.set_facts(session, job="")
            return
        self._job_title = session.title
        if job != self._named_job:
            self._named_job, self._job_began_at = job, now
        if now - self._job_began_at < timing.JOB_START or not session.facts.job:
            words = await asyncio.to_thread(arguments_of, job)
            if words:
                self._deck.sessions.set_facts(session, job=command_label(words))

    async def follow_conversation(self, has_draft: bool) -> None:
        from termdeck.agents.recognise import exact_identity

        session = self._session
        profile, now = session.profile, time.monotonic()
        if self.process is None and self._program.is_agent:
            await self._look_at(self._program.kept.pid, profile.log_format)
        if (process := self.process) is None:
            return
        match = profile.conversation_title and profile.conversation_title.search(self._screen.title)
        clue = (match[0] if match else "", process.pid, session.state)
        # Keys that leave no draft may have picked another conversation of the same name.
        if session.last_input > self._checked_at and not has_draft:
            self._unsure_until = now + timing.CONVERSATION_UNSURE
        if clue != self._clue or now < self._unsure_until or self._gathers:
            self._pause = timing.CONVERSATION_RECHECK
        if clue != self._clue:
            # A channel that reports the state names the conversation too, so only a switch that it
            # does not tell of needs inferring.
            if clue[:2] != self._clue[:2] or not self._reports.channel.report:
                self._unsure_until = now + timing.CONVERSATION_UNSURE
        elif (wait := self._checked_at + self._pause - now) > 0:
            # While it works, its output brings the next look, and so does the end of its turn.
            drew = session.last_output > self._checked_at and session.state is not State.WORKING
            if drew or now < self._unsure_until:
                self._program.look.within(wait)
            return
        drawn_by = session.last_input + timing.CONVERSATION_DRAWN
        drawn_late = self._checked_at < session.last_output < drawn_by
        unsure = now < self._unsure_until or (drawn_late and session.state is State.IDLE)
        if session.state is State.WORKING:
            self._pause = min(2 * self._pause, timing.CONVERSATION_RECHECK_AT_WORK)
        is_news, self._clue, self._checked_at = clue != self._clue, clue, now
        if process.may_be_wrapper and (is_news or self.known is None) and self._may_be_below():
            process = await self._look_at(process.pid, profile.log_format) or process
        current = session.record.conversation
        found = await self._gather(process) or await asyncio.to_thread(
            exact_identity, profile, process, self._screen.title, current
        )
        if found and (found.conversation or self._may_forget()):
            self._adopt(found)
        elif not found and unsure:
            await self._infer(process, (match.groupdict().get("name") if match else "") or "")

    def _may_be_below(self) -> bool:
        """An agent that was not found below its wrapper during a whole turn runs elsewhere."""
        if self._sought_in == (State.WORKING, State.IDLE):
            return False
        self._sought_in = (*self._sought_in[-1:], self._session.state)
        return True

    async def _gather(self, process: "Process") -> "Identity | None":
        from termdeck.agents.logs.formats import LOG_FORMATS
        from termdeck.agents.recognise import Identity

        logs = LOG_FORMATS.get(self._session.profile.log_format)
        self._gathers = bool(logs and logs.gathers)
        if not (logs and self._gathers):
            return None
        current, shown = self._session.record.conversation, self._screen.recent_text()
        found = await asyncio.to_thread(logs.gather, process.pid, current, shown)
        return Identity(found, "the log that its process writes") if found else None

    async def _look_at(self, pid: int, log_format: str) -> "Process | None":
        from termdeck.agents.recognise import process_facts

        # A log format has the name of the program that writes it.
        if process := await asyncio.to_thread(process_facts, pid, log_format):
            if self._session.record.image:  # The process is only the engine's client.
                process = replace(process, env=self._session.record.log_home)
            self.process = process
            if log_format:
                self._deck.sessions.saw_agent(self._session, process.env, process.started_at)
        return process

    def take_from_channel(self, named: "Identity") -> None:
        self._told_at = time.monotonic()
        self._adopt(named)

    def _adopt(self, found: "Identity") -> None:
        record = self._session.record
        before, self.known = self.known, found
        if self.process and self._stored.identified != self.process.pid:
            self._stored.identified = self.process.pid
            self._memory.save()
        if self._program.running and record.conversation != found.conversation:
            record.conversation = found.conversation
            self._deck.sessions.save(record)
        elif found != before:
            self._deck.events.emit(Changed((self._session.id,)))

    async def _infer(self, process: "Process", name: str) -> None:
        from termdeck.agents.recognise import inferred_identity

        session = self._session
        profile = session.profile
        told = self._program.is_agent and (
            not name or (self._reports.channel.report and self._turn.is_open)
        )
        told = told or profile.conversation_file != "none"
        if not profile.log_format or (told and not profile.conversation_by_screen):
            return
        untouched = session.last_input < self._watched_since
        others = (one for one in self._deck.sessions if one is not session and one.program)
        taken = {one.record.conversation or "" for one in others if one.is_agent}
        first = self._stored.identified != process.pid
        shown, typed = self._screen.view().text, self._input.data.decode(errors="replace")
        infer = partial(inferred_identity, profile, process, name)

        def best_fit() -> "Identity | None":
            if first and untouched and (on_command_line := infer("", taken, True)):
                return on_command_line
            # A small pane soon scrolls the prompt away. But what was typed may belong to the
            # conversation just left, so it counts only where the screen alone does not tell.
            return infer(shown, taken, False) or infer(shown + typed, taken, first)

        found = await asyncio.to_thread(best_fit)
        # Only a key switches conversations. Without one, a screen that is half drawn must not pass
        # for another conversation that had the same prompt.
        if session.last_input < self._told_at:
            return
        if found is None:
            self._program.look.within(timing.CONVERSATION_RECHECK)
        elif not self.known or self.known.conversation != found.conversation:
            self._adopt(found)

    def _may_forget(self) -> bool:
        """A resumed agent may show a blank title first, which must not cost it its conversation."""
        pattern = self._session.profile.conversation_title
        if pattern and "start" in pattern.groupindex:
            return True
        settled = self.process and self._stored.identified == self.process.pid
        return bool(settled) and not self._turn.is_open and self._unsure_until > time.monotonic()
