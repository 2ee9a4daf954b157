import asyncio
import os

from termdeck import __version__
from termdeck.commands.api import Api
from termdeck.commands.context import Context
from termdeck.core.control import installation
from termdeck.core.http_flag import HttpFlag
from termdeck.deck import lifecycle
from termdeck.deck.events import StopAsked
from termdeck.deck.hangup import what_lives_on
from termdeck.deck.popups import Popups
from termdeck.deck.reload import reload_settings


async def server_status(context: Context) -> dict[str, object]:
    deck, api = context.deck, context.deck.part(Api)
    return {
        "pid": os.getpid(),
        "keeper_pid": deck.keeper.pid,
        "version": __version__,
        "installation": installation(),
        "sessions": len(deck.sessions.open),
        "clients": len(deck.tabs.attached),
        "log": str(deck.paths.server_log),
        "http": api.url,
        "http_problem": api.problem,
    }


async def server_ping_keeper(context: Context) -> None:
    await context.deck.keeper.ping()


async def server_http(context: Context, address: str | None) -> str | None:
    api = context.deck.part(Api)
    await asyncio.shield(api.serve(HttpFlag(address or "", context.cwd)))
    return api.url


async def server_take_tokens(context: Context) -> None:
    await context.deck.part(Api).take_tokens()


async def server_restart(context: Context) -> None:
    if context.client:  # With wrong settings the next server would not start. A shell checks too.
        await reload_settings(context.deck)
    await _tell_of_unsaved(context)
    context.deck.events.emit(StopAsked(restart=True))


async def server_stop(context: Context, kill: bool) -> None:
    async def stop() -> None:
        if kill:
            sessions = list(context.deck.sessions)
            popups = context.deck.part(Popups)
            await asyncio.gather(lifecycle.kill(context.deck, sessions), *map(popups.close, popups))
            if left := await what_lives_on(context.deck, [one.record for one in sessions]):
                context.notice(left)
        await _tell_of_unsaved(context)
        context.deck.events.emit(StopAsked(with_keeper=kill))

    # Shielded: typed in a pane, this ends its own caller.
    await asyncio.shield(stop())


async def _tell_of_unsaved(context: Context) -> None:
    if not await context.deck.store.flush_to_stop():
        context.notice("the disk is too full to save the changes since it filled up")


async def server_reload(context: Context) -> None:
    await reload_settings(context.deck)
