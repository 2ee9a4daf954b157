import asyncio
import os
from functools import partial

from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.deck import resume as resuming
from termdeck.deck.session import Session
from termdeck.deck.worktrees import new_worktree


async def resume(context: Context, session: str, fresh: bool, cwd: str | None) -> str:
    deck, folder = context.deck, await chosen_folder(context, cwd)
    record = deck.sessions.record(session)
    before = record.cwd
    resumed = await resuming.resume(
        deck, record, context.env, context.viewpoint, fresh, context.notice, folder
    )
    if folder is None and resumed.is_agent:
        tell_of_move(context, before, resumed)
    return _started(resumed)


def tell_of_move(context: Context, before: str, session: Session) -> None:
    """An attached client has had the message already."""
    if session.record.cwd != before and context.client is None:
        context.notice(f"it goes on in {session.record.cwd}, not in {before}")


async def chosen_folder(context: Context, cwd: str | None) -> str | None:
    """Checked before anything is ended or moved for it."""
    if cwd is None:
        return None
    folder = context.path(cwd)
    if not await asyncio.to_thread(os.path.isdir, folder):
        raise TermdeckError(f"there is no folder {folder}; create it, or choose another")
    return folder


async def fork(
    context: Context, session: str, name: str | None, worktree: bool, clean: bool
) -> str:
    deck = context.deck
    record, focus = deck.sessions.record(session), not context.in_pane
    if clean and not worktree:
        raise UsageError("--clean goes with --worktree")
    source = record.with_typed_agent()
    profile = deck.profiles.get(source.agent)
    if worktree and profile and profile.tied_to_folder:
        raise TermdeckError(
            f"a fork of {profile.name} would go on changing the original folder; "
            "use `termdeck new --worktree`"
        )
    copy = partial(resuming.fork, deck, record, context.env, context.viewpoint, name, focus)

    async def forked() -> Session:
        if not worktree:
            return await copy()
        stem = name or f"{record.name}-fork"
        async with new_worktree(deck, context.env, source.cwd, stem, not clean) as cwd:
            return await copy(cwd)

    return _started(await asyncio.shield(forked()))


def _started(session: Session) -> str:
    session.record.check_started()
    return session.id
