"""Keep the keys that are typed while a pane opens, and give them to that pane."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Paste
from termdeck.ui.client import Client

_TRAILING_SECONDS = 0.6
"""When the pane fails to open, what is typed for this long was still meant for it."""


def open_pane(client: Client, opening: Coroutine[Any, Any, str], machine: str = "") -> None:
    """`opening` starts a session on `machine` or the focused pane's, and returns its id.

    For a pane of this machine, the whole keyboard waits. For another's, only its own keys do.
    """
    old = client.session
    machine = machine or (old.machine if old else "")
    if not machine:
        client.spawn_opening(opening)
        return
    before = set(client.deck.sessions.everywhere)
    kept: list[Key | Paste] = []

    def keep(session: Session, event: Key | Paste) -> bool:
        if is_ahead := session is old or (session.machine == machine and session.id not in before):
            kept.append(event)
        return is_ahead

    async def open_and_type() -> None:
        try:
            with client.busy(f"opening a pane on {machine}"):
                opened = client.deck.sessions.remote.get(await opening)
        except TermdeckError as error:
            client.fail(error)
            await asyncio.sleep(_TRAILING_SECONDS)
            if kept:
                client.say(f"{error}; what you typed for that pane was dropped", error=True)
        else:
            if opened and kept:
                client.deck.sessions.enter(opened, *kept)
        finally:
            client.key_keepers.remove(keep)

    client.key_keepers.append(keep)
    client.spawn(open_and_type())
