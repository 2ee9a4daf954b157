"""Keep track of which agent runs in a session, and of its conversation."""

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

from termdeck.core.session import State
from termdeck.deck.events import Changed
from termdeck.deck.foreground import foreground_job
from termdeck.deck.log_homes import LogHomes
from termdeck.watch.program import Subject

if TYPE_CHECKING:
    from termdeck.agents.recognise import Identity, Process

_RECHECK_SECONDS = 1.0
_SLOW_SECONDS = 30.0
_UNSURE_SECONDS = 3.0
"""How long after a change its log and its screen may take to agree."""


class Identifying:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.known: Identity | None = None
        self.hinted = False
        """The foreground job has behaved like an agent since it was last looked at."""
        self._agent = ""
        self._clue: tuple[object, ...] = ()
        self._checked_at = self._unsure_until = 0.0

    async def follow_job(self) -> None:
        """Recognise an agent that is typed into a shell, or that a script starts."""
        subject, session, deck = self._subject, self._subject.session, self._subject.deck
        # A script seldom hands its terminal on, and an agent that it starts gives a hint.
        settled = subject.job and not (subject.interactive or self.hinted or self._agent)
        job = subject.job if settled else await foreground_job(deck, session)
        if not subject.interactive:
            job = job or subject.program.pid
        changed, subject.job = job != subject.job, job
        # A script can outlive the agent that it started.
        if changed or (subject.process and not subject.process.is_alive()):
            self._agent, subject.process, self.known = "", None, None
        if job and not self._agent and ((changed and subject.interactive) or self.hinted):
            from termdeck.agents.recognise import agent_in_job

            self.hinted = False
            if found := await asyncio.to_thread(agent_in_job, job, deck.profiles.programs):
                self._agent = found[0]
                await self._look_at(found[1], deck.profiles[self._agent].log_format)
        profile = deck.profiles.get(self._agent or session.record.agent, session.profile)
        if profile is not session.profile:
            session.profile = profile
            # That was the shell's state. Whoever waits for the agent must hear when it is ready.
            if session.is_agent and session.state is State.IDLE:
                deck.sessions.set_state(session, State.STARTING)
            deck.events.emit(Changed())

    async def follow_conversation(self) -> None:
        from termdeck.agents.recognise import exact_identity

        subject, session = self._subject, self._subject.session
        profile, now = session.profile, time.monotonic()
        if subject.process is None and subject.launched_agent:
            await self._look_at(subject.program.pid, profile.log_format)
        if (process := subject.process) is None:
            return
        match = profile.conversation_title and profile.conversation_title.search(subject.title)
        clue = (match[0] if match else "", process.pid, session.state)
        # Keys that leave no draft may have picked another conversation of the same name.
        if session.last_input > self._checked_at and not subject.verdict.draft:
            self._unsure_until = now + _UNSURE_SECONDS
        if clue != self._clue:
            # With an event stream, only a switch that it does not tell of needs inferring.
            if clue[:2] != self._clue[:2] or not subject.streamed:
                self._unsure_until = now + _UNSURE_SECONDS
        elif (wait := self._checked_at + _RECHECK_SECONDS - now) > 0:
            if session.last_output > self._checked_at or now < self._unsure_until:
                subject.poke(wait)
            return
        # A slow agent draws the conversation that was picked long after the key.
        drawn_late = self._checked_at < session.last_output < session.last_input + _SLOW_SECONDS
        unsure = now < self._unsure_until or (drawn_late and session.state is State.IDLE)
        is_news, self._clue, self._checked_at = clue != self._clue, clue, now
        if process.may_be_wrapper and (is_news or self.known is None):
            process = await self._look_at(process.pid, profile.log_format) or process
        current = session.record.conversation
        found = await asyncio.to_thread(exact_identity, profile, process, subject.title, current)
        if found and (found.conversation or self._may_forget()):
            self.adopt(found)
        elif not found and unsure:
            await self._infer(process, (match.groupdict().get("name") if match else "") or "")

    async def _look_at(self, pid: int, log_format: str) -> "Process | None":
        from termdeck.agents.recognise import process_facts

        subject = self._subject
        # A log format has the name of the program that writes it.
        if process := await asyncio.to_thread(process_facts, pid, log_format):
            subject.process = process
            if log_format:
                subject.deck.part(LogHomes).saw(subject.session.id, process.env, process.started_at)
        return process

    def adopt(self, found: "Identity") -> None:
        subject, record = self._subject, self._subject.session.record
        before, self.known = self.known, found
        if subject.process and subject.memory.identified != subject.process.pid:
            subject.memory.identified = subject.process.pid
            subject.remember()
        if subject.running and record.conversation != found.conversation:
            record.conversation = found.conversation
            subject.deck.sessions.save(record)
        elif found != before:
            subject.deck.events.emit(Changed())

    async def _infer(self, process: "Process", name: str) -> None:
        from termdeck.agents.recognise import inferred_identity

        subject, session = self._subject, self._subject.session
        profile = session.profile
        told = subject.launched_agent and (
            not name or (subject.streamed and subject.memory.in_turn)
        )
        if told or not profile.log_format or profile.conversation_file != "none":
            return
        others = (one for one in subject.deck.sessions if one is not session and one.program)
        taken = {one.record.conversation or "" for one in others if one.is_agent}
        first = subject.memory.identified != process.pid
        shown, typed = subject.view().text, subject.typed.decode(errors="replace")
        infer = partial(inferred_identity, profile, process, name)
        # A small pane soon scrolls the prompt away. But what was typed may belong to the
        # conversation just left, so it counts only where the screen alone does not tell.
        found = await asyncio.to_thread(
            lambda: infer(shown, taken, False) or infer(shown + typed, taken, first)
        )
        if found is None:
            subject.poke(_RECHECK_SECONDS)
        elif not self.known or self.known.conversation != found.conversation:
            self.adopt(found)

    def _may_forget(self) -> bool:
        """A resumed agent may show a blank title first, which must not cost it its conversation."""
        subject = self._subject
        pattern = subject.session.profile.conversation_title
        if pattern and "start" in pattern.groupindex:
            return True
        settled = subject.process and subject.memory.identified == subject.process.pid
        return (
            bool(settled) and not subject.memory.in_turn and self._unsure_until > time.monotonic()
        )
