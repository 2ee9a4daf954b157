"""Remember an agent that was typed into a shell by hand, and type it again after a restart."""

import asyncio
import os
import shlex
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from termdeck.agents.launch import Launch, invocation
from termdeck.agents.profile import Profile
from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.session import SessionRecord, State
from termdeck.deck.deck import Deck
from termdeck.deck.environment import storable
from termdeck.deck.events import Changed, Message
from termdeck.deck.notes import Notes
from termdeck.deck.restore.quitting import Quitting
from termdeck.deck.session import Session, Typed
from termdeck.prompts.keyboard import within
from termdeck.watch.watches import Watches

_PROMPT_SECONDS = 30.0
_QUIET_SECONDS = 0.5


@dataclass(frozen=True)
class _Guest:
    agent: str
    command: list[str]
    cwd: str
    env: dict[str, str]
    conversation: str | None


class TypedAgents:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._notes: Notes[dict[str, Any]] = Notes(deck, "guest")
        self._present: dict[str, tuple[int, object]] = {}
        """By session: the guest's pid, and what was known of its conversation when last noted."""
        deck.events.listen(Changed, self._look)
        deck.events.listen(Typed, self._typed)

    def as_record(self, record: SessionRecord) -> SessionRecord:
        """The record that the session would have if termdeck had launched its guest."""
        note = self._notes.get(record.id)
        return replace(record, **note) if note else record

    async def bring_back(self, session: Session, profile: Profile, launch: Launch) -> None:
        """Through the shell, so that the agent has its aliases and leaves a shell behind."""
        by_hand = replace(profile, arguments=(), start=(), channel="none")
        line = shlex.join(invocation(by_hand, launch, "").command)
        program, last_key = session.program, session.last_input

        def at_prompt() -> bool:
            quiet = time.monotonic() - session.last_output > _QUIET_SECONDS
            return quiet and session.state is State.IDLE and session.terminal.screen.cursor.x > 0

        ready = await within(_PROMPT_SECONDS, lambda: session.program is not program or at_prompt())
        if session.program is not program:
            return
        if not (ready and session.last_input == last_key and line.isprintable()):
            self._deck.events.emit(Message(f"{session.name}: to resume its agent, run {line}"))
            return
        enter = "\r" if self._deck.settings[RestoreSettings].agents else ""
        note = self._notes.get(session.id)
        self._deck.sessions.type(session, (line + enter).encode())
        self._notes.set(session.id, note)  # That was not the user going on without it.

    def _look(self, _changed: Changed) -> None:
        for session in self._deck.sessions:
            if session.profile.name != session.record.agent:
                self._note_guest(session)
            elif self._present.pop(session.id, None) and self._was_quit(session):
                self._notes.set(session.id, None)

    def _was_quit(self, session: Session) -> bool:
        agent = self.as_record(session.record).agent
        return bool(session.program) and self._deck.part(Quitting).was_asked(session, agent)

    def _note_guest(self, session: Session) -> None:
        watch = self._deck.part(Watches).of(session.id)
        if not (watch and (process := watch.typed_agent)):
            return
        known = watch.conversation
        seen = self._present.get(session.id)
        if seen == (process.pid, known):
            return
        self._present[session.id] = process.pid, known
        before = self.as_record(session.record)
        same = before.agent == session.profile.name
        guest = _Guest(
            session.profile.name,
            _as_typed(session.profile, process.arguments),
            process.cwd,
            before.env | dict(process.env),
            known.conversation if known else before.conversation if same else None,
        )
        self._notes.set(session.id, asdict(guest))
        if not seen:
            self._deck.events.spawn(self._note_environment(session, process.pid))

    async def _note_environment(self, session: Session, pid: int) -> None:
        from termdeck.deck.processes import environment_of

        env = await asyncio.to_thread(environment_of, pid)
        if env and (note := self._notes.get(session.id)):
            plain = storable(env, self._deck.settings[RestoreSettings])
            self._notes.set(session.id, note | {"env": plain})

    def _typed(self, typed: Typed) -> None:
        """A guest that was stopped is kept until the user goes on without it."""
        session = typed.session
        if session.state is State.IDLE and not session.is_agent:
            self._notes.set(session.id, None)


def _as_typed(profile: Profile, arguments: Sequence[str]) -> list[str]:
    """Without the interpreter that may stand before the agent's own name."""
    name = os.path.basename(profile.command[-1])
    stems = [os.path.splitext(os.path.basename(word))[0] for word in arguments]
    own = stems.index(name) if name in stems else 0
    return [profile.program, *filter(None, arguments[own + 1 :])]
