import asyncio
from dataclasses import replace

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.session import SessionRecord
from termdeck.deck import resume as resuming
from termdeck.deck.deck import Deck
from termdeck.deck.restore.guests import Guests
from termdeck.deck.session import Session
from termdeck.deck.worktrees import new_worktree


async def resume(context: Context, session: str, fresh: bool) -> str:
    deck = context.deck
    record = deck.sessions.record(session)
    return _started(await resuming.resume(deck, record, context.env, context.viewpoint, fresh))


async def fork(
    context: Context, session: str, name: str | None, worktree: bool, clean: bool
) -> str:
    deck = context.deck
    record, focus = deck.sessions.record(session), context.pane not in deck.sessions.open
    if clean and not worktree:
        raise UsageError("--clean goes with --worktree")
    if worktree:
        _require_movable(deck, record)

    async def forked() -> Session:
        if not worktree:
            return await resuming.fork(deck, record, context.env, context.viewpoint, name, focus)
        stem = name or f"{record.name}-fork"
        async with new_worktree(deck, context.env, record.cwd, stem, not clean) as cwd:
            source = replace(record, cwd=cwd)
            return await resuming.fork(deck, source, context.env, context.viewpoint, name, focus)

    return _started(await asyncio.shield(forked()))


def _require_movable(deck: Deck, record: SessionRecord) -> None:
    source = deck.part(Guests).as_record(record)
    profile = deck.profiles.get(source.agent)
    # Such an agent's server ties a conversation, and each copy of it, to its first folder.
    if profile and profile.channel == "opencode-events":
        raise TermdeckError(
            f"a fork of {profile.name} would go on changing the original folder; "
            "use `termdeck new --worktree`"
        )
    if source is not record:
        raise TermdeckError(
            f"{record.name}'s agent was started by hand; fork it, then fork that with --worktree"
        )


def _started(session: Session) -> str:
    if session.record.failure:
        raise TermdeckError(session.record.failure)
    return session.id
