import asyncio
import os
from dataclasses import asdict

from termdeck.commands.context import Context
from termdeck.commands.handlers.machine_links import link_of
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.deck.foreground import current_folder, why_busy
from termdeck.deck.foreground_names import ForegroundNames
from termdeck.deck.habits import remember
from termdeck.deck.relay import Foreground
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.start_choices import folders_like, start_choices
from termdeck.machines.colours import ColoursAfar, decode_colours


async def machine_foreground(context: Context, id: str, program: list[str]) -> dict[str, object]:
    deck, session = context.deck, context.deck.sessions.find(id)
    if program:
        names = ForegroundNames(deck)
        runs = names.is_known(session, program) or await names.find(session, program)
        return asdict(Foreground(runs=runs))
    return asdict(Foreground(await current_folder(deck, session), await why_busy(deck, session)))


async def machine_colours(context: Context, colours: str) -> None:
    link_of(context)
    context.deck.events.emit(ColoursAfar(decode_colours(colours)))


async def machine_choices(context: Context, session: str | None) -> dict[str, object]:
    deck = context.deck
    env = await deck.part(LoginEnvironment).get() if context.link else context.env
    beside = deck.sessions.find(session) if session else None
    folder = await current_folder(deck, beside) if beside else context.cwd
    cwd = env.get("HOME", "/") if context.link else context.cwd
    return asdict(await start_choices(deck, env, cwd, folder, bool(beside and beside.is_agent)))


async def machine_folders(_context: Context, start: str, check: bool) -> list[str]:
    if check and not await asyncio.to_thread(os.path.isdir, start):
        raise TermdeckError(f"there is no folder {start}")
    return await asyncio.to_thread(folders_like, start)


async def machine_remember(
    context: Context, folder: str, agent: str, permission: str, model: str | None, worktree: bool
) -> None:
    if context.client is None:
        raise UsageError("only the dialog may change what it offers")
    await remember(context.deck, context.env, folder, agent, model or "", permission, worktree)
