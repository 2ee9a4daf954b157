"""Note the agent that was typed into a shell by hand, so that it comes back after a restart."""

import asyncio
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from termdeck.agents.profile import Profile
from termdeck.core.session import State, TypedAgent
from termdeck.deck.deck import Deck
from termdeck.deck.environment import storable
from termdeck.deck.events import Changed
from termdeck.deck.projects import Projects
from termdeck.deck.restore.quitting import Quitting
from termdeck.deck.session import Session
from termdeck.deck.session_events import Typed
from termdeck.watch.watches import Watches


class TypedAgents:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._present: dict[str, tuple[int, object]] = {}
        """By session: the agent's pid, and what was known of its conversation when last noted."""
        deck.events.listen(Changed, self._look)
        deck.events.listen(Typed, self._typed)

    def _look(self, changed: Changed) -> None:
        for session in self._deck.sessions.touched_by(changed):
            if session.profile.name != session.record.agent:
                self._note_agent(session)
            elif self._present.pop(session.id, None) and self._was_quit(session):
                self._set(session, None)

    def _was_quit(self, session: Session) -> bool:
        agent = session.record.with_typed_agent().agent
        return bool(session.program) and self._deck.part(Quitting).was_asked(session, agent)

    def _note_agent(self, session: Session) -> None:
        watch = self._deck.part(Watches).of(session.id)
        if not (watch and (process := watch.typed_agent)):
            return
        known = watch.conversation
        seen = self._present.get(session.id)
        if seen == (process.pid, known):
            return
        self._present[session.id] = process.pid, known
        before = session.record.with_typed_agent()
        earlier = before.conversation if before.agent == session.profile.name else None
        agent = TypedAgent(
            session.profile.name,
            _as_typed(session.profile, process.arguments),
            process.cwd,
            before.env | dict(process.env),
            known.conversation if known else earlier,
        )
        self._set(session, agent)
        if not seen:
            self._deck.part(Projects).notice(session.record)
            self._deck.events.spawn(self._note_environment(session, process.pid))

    async def _note_environment(self, session: Session, pid: int) -> None:
        from termdeck.deck.processes import environment_of

        env = await asyncio.to_thread(environment_of, pid)
        if env and (agent := session.record.typed_agent):
            plain = storable(env, self._deck.settings, self._deck.profiles)
            self._set(session, replace(agent, env=plain))

    def _typed(self, typed: Typed) -> None:
        """An agent that was stopped is remembered until the user types at the shell's prompt."""
        if typed.session.state is State.IDLE and not typed.session.is_agent:
            self._set(typed.session, None)

    def _set(self, session: Session, agent: TypedAgent | None) -> None:
        if agent != session.record.typed_agent:
            session.record.typed_agent = agent
            self._deck.sessions.save(session.record)


def _as_typed(profile: Profile, arguments: Sequence[str]) -> list[str]:
    """Without the interpreter that may stand before the agent's own name."""
    name = os.path.basename(profile.command[-1])
    stems = [os.path.splitext(os.path.basename(word))[0] for word in arguments]
    own = stems.index(name) if name in stems else 0
    # A launcher may start the interpreter under the agent's name, with options and a script.
    script = next((n for n, word in enumerate(arguments) if n and word[:1] != "-"), 0)
    if own == 0 and re.fullmatch(r"/.*/index\.js", arguments[script] if script else ""):
        own = script
    return [profile.program, *filter(None, arguments[own + 1 :])]
