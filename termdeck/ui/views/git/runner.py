"""Run the `git` commands for a view."""

import asyncio
from collections.abc import Awaitable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from termdeck.commands.handlers.git_panes import PaneFailed
from termdeck.core.dataclass import dataclass
from termdeck.deck.events import Changed
from termdeck.ui.client import Client
from termdeck.ui.editor import views_aside
from termdeck.ui.views.page import text_page

T = TypeVar("T")


@dataclass(frozen=True)
class GitRunner:
    client: Client
    root: Path

    async def __call__(self, verb: str, /, **arguments: object) -> Any:
        """Run `git VERB`. If it needs a pane, show that, and on failure its output."""
        client, name = self.client, f"git {verb}"
        where = {} if verb == "clone" else {"workspace": str(self.root)}
        run = partial(client.call, name, **where, **arguments)
        if client.registry[name].needs == "nothing":
            return await run()
        try:
            await behind_its_pane(client, run())
        except PaneFailed as failure:
            if client.views and failure.output:
                client.open(text_page(client, f"{name} failed", "\n".join(failure.output)))
            raise
        return f"{name}: done"


async def behind_its_pane(client: Client, command: Awaitable[T]) -> T:
    """Hide the views only once the command's pane is open, or keys would reach another."""
    before, deck = client.session, client.deck
    running = asyncio.ensure_future(command)
    opened = asyncio.ensure_future(deck.events.until(lambda: client.session is not before, Changed))
    try:
        await asyncio.wait([running, opened], return_when=asyncio.FIRST_COMPLETED)
        with nullcontext() if running.done() else views_aside(client, before):
            return await running
    finally:
        opened.cancel()
