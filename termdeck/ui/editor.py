"""Edit a file, or some text, with the user's editor in a tab of its own."""

import asyncio
import os
import tempfile
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder
from termdeck.deck.session import Ended
from termdeck.ui.client import Client

# Through a shell, since the variable may hold arguments. The file's name stays an argument.
_SCRIPT = 'exec ${VISUAL:-${EDITOR:-vi}} "$1"'


async def edit_file(client: Client, path: Path) -> None:
    """Returns when the editor has exited, with the focus back where it was."""
    deck = client.deck
    client.back_to_panes()
    before = client.session
    command = ["sh", "-c", _SCRIPT, "sh", str(path)]
    name = deck.sessions.free_name("editor")
    session = deck.sessions.open[await client.call("new", name=name, tab=True, command=command)]
    await deck.events.until(lambda: session.record.ended_at, Ended)
    await client.call("close", session=session.id)
    if before and before.id in deck.sessions.open:
        deck.tabs.focus(client.viewpoint, before.id)
    if session.record.exit_code == 127:
        raise TermdeckError("your editor was not found; set $EDITOR, and attach again")


async def edit_text(client: Client, text: str, suffix: str = ".md") -> str:
    def write() -> Path:
        folder = private_folder(client.deck.paths.data / "editing")
        descriptor, name = tempfile.mkstemp(suffix, dir=folder)
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(text)
        return Path(name)

    path = await asyncio.to_thread(write)
    await edit_file(client, path)
    edited = await asyncio.to_thread(path.read_text, "utf-8-sig", "replace")
    await asyncio.to_thread(path.unlink)
    return edited
