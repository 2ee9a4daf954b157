"""Run a program for the user, such as git or an editor, in a pane that goes when it has ended."""

from collections.abc import Sequence

from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry
from termdeck.core.session import HELPER_SHELL, SessionRecord
from termdeck.deck import lifecycle
from termdeck.deck.session_events import Ended


async def run_in_helper_pane(
    context: Context, name: str, words: Sequence[str], folder: str | None = None
) -> SessionRecord:
    """Returns once it has ended and its pane is closed.

    If the server is replaced meanwhile, the pane still goes on success, and stays on a failure.
    """
    deck = context.deck
    wanted = {"name": deck.sessions.free_name(name), "command": [*HELPER_SHELL, *words]}
    id = await run_command(Registry()["new"], context, {**wanted, "cwd": folder, "tab": True})
    record = deck.sessions.records[id]
    await deck.events.until(lambda: record.ended_at, Ended)
    if session := deck.sessions.open.get(id):
        await lifecycle.close(deck, session)
    return record
