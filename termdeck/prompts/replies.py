"""Tell when a prompt's turn is over, and keep its reply: the next prompt would hide it."""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, StateChanged, Typed
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnEnded, TurnOutcome
from termdeck.prompts.keyboard import is_at_rest
from termdeck.prompts.pasting import looks_like_command, slash_command
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.prompts.slash_commands import new_rows

if TYPE_CHECKING:
    from termdeck.agents.logs.base import Summary

_LOG_SECONDS = 3.0
"""An agent may say that it is done a moment before its log does."""
_SLOW_START_SECONDS = 20.0
"""A slow agent may look done before it has begun."""
_LOOK_SECONDS = 0.15
_COMPACTED = "The conversation was compacted."
_PROBLEMS = {
    TurnOutcome.INTERRUPTED: "the turn was interrupted",
    TurnOutcome.FAILED: "the turn failed; `termdeck explain` says why",
    TurnOutcome.ABANDONED: "the agent ended before the turn did",
    TurnOutcome.LOST: "the agent ended before the turn did",
}


class Replies:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._expected: set[str] = set()
        """Sessions whose turn nobody can have cut short, so that it will end in a reply."""
        self._outcomes: dict[str, TurnOutcome] = {}
        """By session: how the turn of its last prompt ended. Another turn may have begun since."""
        self._rows_before: dict[str, list[str]] = {}
        deck.events.listen(Typed, lambda typed: self._expected.discard(typed.session.id))
        deck.events.listen(StateChanged, self._state_changed)
        deck.events.listen(TurnEnded, self._turn_ended)
        deck.events.listen(Closed, lambda closed: self._closed(closed.session))

    def prepare(self, session: Session) -> None:
        """Call it before a prompt is sent, so that nothing earlier is taken for its reply."""
        self._outcomes.pop(session.id, None)
        self._rows_before[session.id] = list(session.terminal.text_rows())

    def _closed(self, session: Session) -> None:
        self._outcomes.pop(session.id, None)
        self._rows_before.pop(session.id, None)

    def expect(self, session: Session) -> None:
        # A slow agent that has taken a prompt may show no box, and so no state, for a while.
        if session.state in (State.WORKING, State.IDLE, State.UNKNOWN):
            self._expected.add(session.id)

    def _state_changed(self, change: StateChanged) -> None:
        if change.session.state in (State.BLOCKED, State.EXITED):
            self._expected.discard(change.session.id)

    def _turn_ended(self, ended: TurnEnded) -> None:
        if self._outcomes.get(ended.session.id) not in _PROBLEMS:
            self._outcomes[ended.session.id] = ended.outcome

    async def collect(self, session: Session, prompt: QueuedPrompt) -> bool:
        """Mark the prompt as finished if its turn is over, and tell whether it is."""
        if not (session.id in self._outcomes or is_at_rest(session) or _is_gone(session, prompt)):
            return False
        reply = "" if self._problem(session, prompt) else await self._reply(session, prompt)
        problem = "" if reply else self._problem(session, prompt)
        if not (reply or problem):
            if session.state is State.WORKING:  # It only looked done.
                self._outcomes.pop(session.id, None)
                return False
            reply, problem = await self._without_reply(session, prompt)
        if not prompt.text:  # It has been erased since it was sent.
            reply, problem = "", "its conversation was forgotten, and the reply with it"
        prompt.reply = reply
        self._deck.part(PromptQueue).mark(prompt, PromptStatus.FINISHED, problem)
        return True

    def _problem(self, session: Session, prompt: QueuedPrompt) -> str:
        if _is_gone(session, prompt):
            return _PROBLEMS[TurnOutcome.ABANDONED]
        unheard = TurnOutcome.FAILED if session.state is State.ERROR else TurnOutcome.FINISHED
        return _PROBLEMS.get(self._outcomes.get(session.id, unheard), "")

    async def _reply(self, session: Session, prompt: QueuedPrompt) -> str:
        """Two readings must agree, since the first may have caught the log half written."""
        if not session.profile.log_format:
            return _screen(session)
        began, reply, read_at = time.monotonic(), "", 0.0
        while True:
            summary = await self._deck.part(Summaries).of(session)
            # What it says in a turn that it began by itself since is no reply to this prompt.
            if reply and (session.state is State.WORKING or session.state_since > read_at):
                return reply
            read_at = time.time()
            before, reply = reply, _logged_reply(session, prompt, summary) if summary else ""
            awaited = session.id in self._expected and not looks_like_command(prompt.text)
            is_late = time.monotonic() - began > (_SLOW_START_SECONDS if awaited else _LOG_SECONDS)
            moved_on = session.state is State.WORKING or _is_gone(session, prompt)
            if is_late or (reply == before and (reply or moved_on)):
                return reply
            await asyncio.sleep(_LOOK_SECONDS)

    async def _without_reply(self, session: Session, prompt: QueuedPrompt) -> tuple[str, str]:
        """What to print instead, or else the problem."""
        if _compacts(session, prompt):
            return "", "the conversation was not compacted; look at its pane"
        if looks_like_command(prompt.text) or not session.profile.log_format:
            return new_rows(session, self._rows_before.get(session.id, ())), ""
        if await self._deck.part(Summaries).of(session) is None:
            return "", "its log was not found, so the reply is only in its pane"
        return "", "the turn ended without a reply"


def _logged_reply(session: Session, prompt: QueuedPrompt, summary: Summary) -> str:
    if _compacts(session, prompt):
        return _COMPACTED if prompt.sent_before(summary.compacted_at) else ""
    # Not every agent logs its commands as prompts.
    logged = looks_like_command(prompt.text) or prompt.sent_before(summary.last_prompt_at)
    cut_short = summary.interrupted and prompt.sent_before(summary.last_prompt_at)
    fresh = logged and prompt.sent_before(summary.last_reply_at)
    return summary.last_reply if fresh and not cut_short else ""


def _compacts(session: Session, prompt: QueuedPrompt) -> bool:
    return slash_command(prompt.text) in session.profile.commands.compact


def _screen(session: Session) -> str:
    return "\n".join(session.terminal.text_rows()).strip("\n")


def _is_gone(session: Session, prompt: QueuedPrompt) -> bool:
    replaced = prompt.launch != session.record.launches
    return replaced or session.state is State.EXITED or not session.is_agent
