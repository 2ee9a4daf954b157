"""Tell when a prompt's turn is over, and keep its reply: the next prompt would hide it."""

import asyncio
import time

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.prompts.keyboard import is_ready
from termdeck.deck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.deck.session import Session, StateChanged, Typed
from termdeck.deck.summaries import Summaries

_LOG_SECONDS = 3.0
"""An agent may say that it is done a moment before its log does."""
_SLOW_START_SECONDS = 20.0
"""A slow one may look done before it has begun."""
_LOOK_SECONDS = 0.15
_CLOCK_SLACK_SECONDS = 1.0


class Replies:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._expected: set[str] = set()
        """Sessions whose turn nobody can have cut short, so that it will end in a reply."""
        deck.events.listen(Typed, lambda typed: self._expected.discard(typed.session.id))
        deck.events.listen(StateChanged, self._state_changed)

    def expect(self, session: Session) -> None:
        if session.state in (State.WORKING, State.IDLE):
            self._expected.add(session.id)

    def _state_changed(self, change: StateChanged) -> None:
        if change.session.state in (State.BLOCKED, State.EXITED):
            self._expected.discard(change.session.id)

    async def collect(self, session: Session, prompt: QueuedPrompt) -> bool:
        """Mark the prompt as finished if its turn is over, and tell whether it is."""
        reply = await self._reply(session, prompt) if _is_at_rest(session, prompt) else ""
        if _is_gone(session, prompt):
            problem = "" if reply else "the agent ended before the turn did"
        elif session.state is State.ERROR:
            problem = "the turn failed; `termdeck explain` says why"
        elif reply or is_ready(session):
            problem = ""
        else:
            return False
        prompt.reply = reply
        self._deck.part(PromptQueue).mark(prompt, PromptStatus.FINISHED, problem)
        return True

    async def _reply(self, session: Session, prompt: QueuedPrompt) -> str:
        if not session.profile.log_format:
            return "\n".join(session.terminal.text_rows()).strip("\n")
        began, reply = time.monotonic(), ""
        while reply or _is_at_rest(session, prompt):
            summary = await self._deck.part(Summaries).of(session)
            current = summary and summary.last_prompt_at >= prompt.sent_at - _CLOCK_SLACK_SECONDS
            before, reply = reply, summary.last_reply if summary and current else ""
            awaited = summary and session.id in self._expected
            is_late = time.monotonic() - began > (_SLOW_START_SECONDS if awaited else _LOG_SECONDS)
            if is_late or (reply and reply == before):
                break
            await asyncio.sleep(_LOOK_SECONDS)
        return reply


def _is_gone(session: Session, prompt: QueuedPrompt) -> bool:
    replaced = prompt.launch != session.record.launches
    return replaced or session.state is State.EXITED or not session.is_agent


def _is_at_rest(session: Session, prompt: QueuedPrompt) -> bool:
    return is_ready(session) and session.state is not State.ERROR and not _is_gone(session, prompt)
