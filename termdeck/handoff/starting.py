"""Start the agent that is to take over. Whatever can be refused is refused before it exists."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from termdeck.agents.catalogue import profile_named
from termdeck.agents.find_program import locate
from termdeck.agents.launch import Launch, invocation
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import missing_requirement
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.permissions import MODES
from termdeck.core.session import NO_FALLBACK, HandedFrom, SessionRecord
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint
from termdeck.handoff.drafting import agent_record, draft_brief
from termdeck.handoff.handoffs import Handoffs
from termdeck.handoff.moving import BRIEF_KEY, NOT_READY
from termdeck.handoff.permissions import mode_held, mode_within
from termdeck.prompts.queue import PromptQueue, clean_text

_LAST_ROWS = 7


@dataclass(frozen=True)
class HandoffWish:
    agent: str
    env: Mapping[str, str]
    """It gives what the first session's own environment lacks."""
    viewpoint: Viewpoint
    focus: bool = False
    name: str | None = None
    model: str | None = None
    permission: str | None = None
    brief: str | None = None
    """The user's own, in place of the draft."""
    unattended: bool = False


def successor_named(deck: Deck, name: str) -> Profile:
    if not (profile := profile_named(deck.profiles, name)).program:
        raise UsageError(f"`{profile.name}` is no coding agent, so it cannot take work over")
    return profile


def mode_for(deck: Deck, record: SessionRecord, successor: Profile, unattended: bool) -> str | None:
    """None is the successor's own default. Raises if it has no mode that is narrow enough."""
    source, session = record.with_typed_agent(), deck.sessions.open.get(record.id)
    rows = [row for row in session.terminal.text_rows() if row.strip()] if session else []
    profile = deck.profiles.get(source.agent) or Profile(source.agent)
    held = mode_held(profile, source, "\n".join(rows[-_LAST_ROWS:]))
    if mode := mode_within(successor, held, profile):
        return mode
    # A user who left the first agent to its own settings, and is here to watch, gets the same.
    left_alone = source.permission not in MODES and not source.command[1:] and held == "ask"
    if not unattended and (held == "full" or left_alone):
        return None
    cure = "" if unattended else "; choose one with --permission, such as `default`"
    raise TermdeckError(f"{successor.name} has no permission mode within `{held}`{cure}")


async def checked_fallback(deck: Deck, wanted: NewSession, name: str) -> str:
    """Refuse now what would otherwise fail at the limit, with nobody there."""
    if name.lower() == NO_FALLBACK:
        return NO_FALLBACK
    successor, launch = successor_named(deck, name), wanted.launch
    first = lifecycle.profile_for(deck, wanted)
    if first.name == successor.name:
        raise UsageError(f"{first.name} cannot take over from itself; name another agent")
    if first.program:
        record = SessionRecord("", "", first.name, wanted.cwd, 0, 0, 0, env=dict(wanted.env))
        record.command, record.permission = list(launch.command), launch.permission
        mode_for(deck, record, successor, unattended=True)
    if not wanted.image:
        await _require_installed(successor, wanted.cwd, wanted.env)
    return successor.name


async def _require_installed(profile: Profile, cwd: str, env: Mapping[str, str]) -> None:
    await asyncio.to_thread(locate, profile.command[0], profile, cwd, env)
    if lack := await asyncio.to_thread(missing_requirement, profile, env):
        raise TermdeckError(f"{profile.name} {lack}")


async def start_handoff(
    deck: Deck, record: SessionRecord, wish: HandoffWish
) -> tuple[Session, asyncio.Task[None]]:
    """The new session, and the task that ends when the work has moved to it or never will."""
    source, successor = agent_record(record), successor_named(deck, wish.agent)
    handoffs = deck.part(Handoffs)
    if record.id in handoffs.leaving or (record.handed_from and not record.handed_from.done_at):
        raise TermdeckError(f"the work of {record.name} is being handed over already")
    handoffs.leaving.add(record.id)
    try:
        session = await _start(deck, record, source, successor, wish)
    finally:
        handoffs.leaving.discard(record.id)
    return session, handoffs.finish(session, record.id)


async def _start(
    deck: Deck, record: SessionRecord, source: SessionRecord, successor: Profile, wish: HandoffWish
) -> Session:
    mode = wish.permission or mode_for(deck, record, successor, wish.unattended)
    launch, env = Launch((), wish.model, mode), deck.part(Environments).of(source, wish.env)
    invocation(successor, launch, "sh")  # This raises for a choice that the agent does not have.
    name = wish.name and deck.sessions.checked_name(wish.name)
    own_brief = wish.brief is not None and clean_text(wish.brief)
    if not source.image:
        await _require_installed(successor, source.cwd, env)
    first = deck.sessions.open.get(record.id)
    limit = first.limit if first else None
    draft = await draft_brief(deck, source, env, bool(limit), with_copy=True)
    wanted = NewSession(source.cwd, env, successor.name, name, launch, source.image)
    session = lifecycle.create(deck, wanted)
    new = session.record
    new.fallback_agent = record.fallback_agent
    new.handed_from = HandedFrom(
        record.id,
        source.agent,
        draft.transcript,
        str(draft.folder),
        wish.unattended,
        edited=bool(own_brief) and own_brief != draft.text,
        spent_until=limit.spent_until if limit else 0,
    )
    brief, queue = own_brief or draft.text, deck.part(PromptQueue)
    if successor.prompt:  # That works in a pane of any size, where a long paste may not.
        launch = replace(launch, prompt=brief)
    else:
        queue.hold_these([queue.add(session.id, brief, BRIEF_KEY)], NOT_READY)
    place(deck, session, wish.viewpoint, Placement(beside=record.id, focus=wish.focus))
    size_for_pane(deck, session, wish.viewpoint)
    await lifecycle.start(deck, session, launch)
    return session
