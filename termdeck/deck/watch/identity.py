"""Keep track of which agent runs in a session, and of its conversation."""

import asyncio
import time
from typing import TYPE_CHECKING

from termdeck.deck.events import Changed
from termdeck.deck.foreground import foreground_job
from termdeck.deck.watch.subject import Subject

if TYPE_CHECKING:
    from termdeck.agents.recognise import Identity

_RECHECK_SECONDS = 1.0
_INFER_SECONDS = 5.0


class Identifying:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.known: Identity | None = None
        self.hinted = False
        """The foreground job has behaved like an agent since it was last looked at."""
        self._agent = ""
        self._checked: tuple[object, float] = (None, 0.0)

    async def follow_job(self) -> None:
        """Recognise an agent that is typed into a shell, or that a script starts."""
        subject, session, deck = self._subject, self._subject.session, self._subject.deck
        job = await foreground_job(deck, session)
        if not subject.interactive:
            job = job or subject.program.pid
        changed, subject.job = job != subject.job, job
        if changed:
            self._agent, subject.process, self.known = "", None, None
        if job and not self._agent and ((changed and job != subject.program.pid) or self.hinted):
            from termdeck.agents.recognise import agent_in_job, process_facts

            self.hinted = False
            if found := await asyncio.to_thread(agent_in_job, job, deck.profiles.programs):
                self._agent = found[0]
                subject.process = await asyncio.to_thread(process_facts, found[1])
        profile = deck.profiles.get(self._agent or session.record.agent, session.profile)
        if profile is not session.profile and subject.running:
            if session.is_agent:
                subject.stale_report = subject.report
            session.profile = profile
            deck.events.emit(Changed())

    async def follow_conversation(self, state: object) -> None:
        from termdeck.agents.recognise import exact_identity, inferred_identity, process_facts

        subject, session = self._subject, self._subject.session
        profile, now = session.profile, time.monotonic()
        if subject.process is None and subject.launched_agent:
            subject.process = await asyncio.to_thread(process_facts, subject.program.pid)
        match = profile.conversation_title and profile.conversation_title.search(subject.title)
        key = (state, match[0] if match else "", subject.job)
        pause = _INFER_SECONDS if self.known and not self.known.exact else _RECHECK_SECONDS
        if subject.process is None:
            return
        if key == self._checked[0] and now - self._checked[1] < pause:
            if session.last_output > self._checked[1]:
                subject.poke(self._checked[1] + pause - now)
            return
        renamed = self._checked[0] is not None and key != self._checked[0]
        self._checked = key, now
        found = await asyncio.to_thread(exact_identity, profile, subject.process, subject.title)
        name = (match.groupdict().get("name") if match else "") or ""
        if found and found.conversation is None and not self._may_forget(match is not None):
            return
        streamed = subject.streamed and (subject.memory.in_turn or not (name and renamed))
        if (
            not found
            and profile.log_format
            and profile.conversation_file == "none"
            and not streamed
        ):
            others = (one for one in subject.deck.sessions if one is not session and one.program)
            taken = {one.record.conversation or "" for one in others}
            text = subject.view().text
            found = await asyncio.to_thread(
                inferred_identity, profile, subject.process, name, text, taken
            )
            if found and self.known and self.known.conversation == found.conversation:
                return
            if found and self.known and found.source == "its command line":
                return
        if found:
            self.adopt(found)

    def adopt(self, found: "Identity") -> None:
        subject, record = self._subject, self._subject.session.record
        self.known = found
        if subject.running and record.conversation != found.conversation:
            record.conversation = found.conversation
            subject.deck.sessions.save(record)

    def _may_forget(self, titled: bool) -> bool:
        """A resumed agent shows a blank title first, which must not cost it its conversation."""
        subject = self._subject
        pattern = subject.session.profile.conversation_title
        if pattern and "start" in pattern.groupindex:
            return titled
        return self.known is not None and not subject.memory.in_turn
