"""What can be done with a file, wherever it is listed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_file, views_aside
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.quoting import named, quote_file


def file_actions(client: Client, root: Path, path: str, line: int = 0) -> dict[str, Handler]:
    return {
        "edit": lambda: client.spawn(edit(client, root / path, line)),
        "send": partial(send, client, root / path, quote_file),
        "copy": partial(client.copy, f"{path}:{line}" if line else path),
    }


async def edit(client: Client, path: Path, line: int = 0) -> None:
    with views_aside(client, client.session):
        await edit_file(client, path, line)


def send(client: Client, path: Path, quote: Callable[[str], str]) -> None:
    """Open an agent's composer on a quote, for the comment. `quote` gets the file's name."""
    from termdeck.commands.handlers.review import running_agents

    def compose(agent: Session) -> None:
        from termdeck.ui.views.composer import Composer

        client.deck.part(ComposerDrafts).rescue(agent.id, quote(named(path, agent.folder)))
        client.open(Composer(client, agent))

    client.context.check_writable("prompt")
    agents = running_agents(client.deck)
    if not agents:
        raise TermdeckError("no agent is running; start one first")
    near = [one for one in agents if path.is_relative_to(one.folder)]
    if client.session in near or len(near or agents) == 1:
        compose(
            client.session if client.session and client.session in near else (near or agents)[0]
        )
        return
    ordered = sorted(agents, key=lambda one: one not in near)
    entries = [PickerItem(one.label, partial(compose, one), shown(one.folder)) for one in ordered]
    client.open(Picker(client, "Send to", entries))
