"""Start one of the user's own commands, or a typed one, with what they have selected."""

from termdeck.deck.session import Stage
from termdeck.ui.client import Client


def run_typed(client: Client, line: str, place: str = "popup") -> None:
    """What it prints stays until a key, or `git status` would be gone before it was read."""
    _open(client, "command exec", line=line, place=place, keep_open=place != "background")


def _open(client: Client, command: str, /, **arguments: object) -> None:
    async def start() -> None:
        await client.call(command, selection=await _selection(client), **arguments)

    client.spawn_opening(start())


async def _selection(client: Client) -> str:
    """The mouse copies as it selects, so with nothing marked the last copy stands in."""
    session = client.popup or client.session
    view = client.pane_views.get(session.id) if session else None
    return (await view.selected_text() if view else "") or client.kept.copied


def run_own(name: str, client: Client) -> None:
    popup = client.popup
    if popup and popup.purpose.name == name and popup.stage is not Stage.ENDED:
        client.put_popup_away()
    else:
        _open(client, "command run", name=name)
