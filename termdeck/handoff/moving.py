"""Once the new agent is ready, stop the first one and move its queue."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.session import HandedFrom, SessionRecord
from termdeck.core.timers import holds_within
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Changed, Message
from termdeck.deck.hangup import end_typed_agent
from termdeck.deck.session import Session
from termdeck.handoff.brief import OPENING
from termdeck.handoff.copies import BRIEF_FILE, write_copy
from termdeck.handoff.drafting import draft_brief
from termdeck.handoff.readiness import await_readiness
from termdeck.prompts.holds import ENDED_HOLD, FAILED_HOLD, LEADING_KEY, LIMIT_HOLD
from termdeck.prompts.keyboard import can_paste
from termdeck.prompts.limit_waits import LimitWaits
from termdeck.prompts.queue import PromptQueue, PromptStatus

BRIEF_KEY = f"{LEADING_KEY}brief"
NOT_READY = "the work moves here once this agent is ready"

_PATIENCE_SECONDS = 10


async def move_when_ready(
    deck: Deck, successor: Session, release_copy: Callable[[SessionRecord], None]
) -> None:
    """If the successor never gets ready, its record's `failure` says why, and nothing has moved."""
    link = successor.record.handed_from
    assert link
    if obstacle := await await_readiness(deck, successor, link):
        release_copy(successor.record)
        await _call_off(deck, successor, link, obstacle)
        return
    queue, first = deck.part(PromptQueue), deck.sessions.open.get(link.session)
    unpause, being_sent = queue.pause(link.session), partial(queue.having, link.session)
    try:
        await holds_within(_PATIENCE_SECONDS, lambda: not being_sent(PromptStatus.SENDING))
        # Stored first, so that the next server takes the agent's end for a step of this.
        link = replace(link, unattended=False)
        deck.sessions.update(successor.record, handed_from=link)
        if first:
            deck.part(LimitWaits).drop(first)
        for reason in (LIMIT_HOLD, FAILED_HOLD, ENDED_HOLD):
            queue.resume(link.session, reason)
        queue.hand_over(link.session, successor.id)
        source = deck.sessions.records[link.session].with_typed_agent()
        if first:
            await _stop(deck, first, successor)
    finally:
        unpause()
    link = await _complete_brief(deck, source, successor, link)
    deck.sessions.update(successor.record, handed_from=replace(link, done_at=time.time()))
    queue.resume(successor.id, NOT_READY)
    release_copy(deck.sessions.records[link.session])
    deck.events.emit(Changed())


async def _call_off(deck: Deck, successor: Session, link: HandedFrom, why: str) -> None:
    queue = deck.part(PromptQueue)
    if (brief := queue.keyed(successor.id, BRIEF_KEY)) and brief.status is PromptStatus.QUEUED:
        queue.remove(brief.id)  # The history of prompts still has it.
    if link.session in deck.sessions.records:
        queue.hand_over(successor.id, link.session)
    await lifecycle.close(deck, successor)
    successor.record.handed_from = None
    failure = f"{deck.sessions.label(link.session)} keeps its work: {why}"
    lifecycle.explain_failure(deck, successor, failure)
    deck.events.emit(Message(failure, error=True))


async def _stop(deck: Deck, first: Session, successor: Session) -> None:
    """End the first agent. An interrupt may not stop one that retries, asks or has subagents."""
    if first.record.typed_agent:
        await end_typed_agent(deck, first)
        await holds_within(_PATIENCE_SECONDS, lambda: not first.is_agent)
    else:
        await lifecycle.kill(deck, [first])
    deck.sessions.update(first.record, typed_agent=None, cut_off_conversation=None)
    first.notice, first.unseen = f"handed to {successor.profile.name}", False


async def _complete_brief(
    deck: Deck, source: SessionRecord, successor: Session, link: HandedFrom
) -> HandedFrom:
    """The first agent may have worked on since the brief and the copy were written."""
    queue, draft = deck.part(PromptQueue), None
    with suppress(TermdeckError):  # The first ones will do.
        env = deck.part(Environments).of(successor.record, {})
        limited = bool(link.spent_until)
        draft = await draft_brief(deck, source, env, limited, with_copy=True)
        link = replace(link, transcript=draft.transcript or link.transcript)
    if (brief := queue.keyed(successor.id, BRIEF_KEY)) and brief.status is PromptStatus.QUEUED:
        text, folder = draft.text if draft and not link.edited else brief.text, Path(link.folder)
        if not (successor.profile.box and can_paste(successor, text)):
            with suppress(TermdeckError):
                await asyncio.to_thread(write_copy, folder, BRIEF_FILE, [text])
                text = f"{OPENING} another agent's work. Do as {folder / BRIEF_FILE} says."
        queue.edit(brief.id, text)
    return link
