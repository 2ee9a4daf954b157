"""Type an agent's command into a shell that has been restarted, as the user once did by hand."""

import shlex
import time
from dataclasses import replace

from termdeck.agents.launch import invocation
from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.session import State
from termdeck.core.timers import holds_within
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.resume import TypedAgentDue
from termdeck.deck.session import Session
from termdeck.deck.withheld import is_masked

_PROMPT_SECONDS = 30.0
_QUIET_SECONDS = 0.5


async def await_shell_prompt(session: Session) -> bool:
    """Whether this shell has come to its prompt, and nobody has typed in it meanwhile."""
    program, last_key = session.program, session.last_input

    def at_prompt() -> bool:
        quiet = time.monotonic() - session.last_output > _QUIET_SECONDS
        return quiet and session.state is State.IDLE and session.terminal.screen.cursor.x > 0

    ready = await holds_within(
        _PROMPT_SECONDS, lambda: session.program is not program or at_prompt()
    )
    return ready and session.program is program and session.last_input == last_key


class Retyping:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(TypedAgentDue, lambda due: deck.events.spawn(self._retype(due)))

    async def _retype(self, due: TypedAgentDue) -> None:
        """Through the shell, so that the agent has its aliases and leaves a shell behind."""
        deck, session = self._deck, due.session
        by_hand = replace(due.profile, arguments=(), start=(), channel="none")
        line = shlex.join(invocation(by_hand, due.launch, "").command)
        program = session.program
        ready = await await_shell_prompt(session)
        if session.program is not program:
            return
        if is_masked([line]):
            cure = f"to resume its agent, put the secret back in and run {line}"
            deck.events.emit(Message(f"{session.label}: {cure}"))
            deck.sessions.tell(session, line.encode() if ready and line.isprintable() else b"")
            return
        if not (ready and line.isprintable()):
            deck.events.emit(Message(f"{session.label}: to resume its agent, run {line}"))
            return
        enter = "\r" if deck.settings[RestoreSettings].agents else ""
        agent = session.record.typed_agent
        deck.sessions.type(session, (line + enter).encode())
        # Typing at the prompt makes the session forget its agent, but this was not the user.
        deck.sessions.update(session.record, typed_agent=agent)
