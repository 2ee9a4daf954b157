"""Actions about the client itself."""

from termdeck.ui.client import Client
from termdeck.ui.feature import Feature


def _help(client: Client) -> None:
    from termdeck.ui.views.help import open_help

    open_help(client)


def _palette(client: Client) -> None:
    from termdeck.ui.views.palette import open_palette

    open_palette(client)


def _command(client: Client, name: str) -> None:
    from termdeck.ui.views.palette import begin_command

    begin_command(client, name)


def _sidebar(client: Client) -> None:
    client.in_sidebar = True


def _toggle_sidebar(client: Client) -> None:
    client.sidebar_shown, client.in_sidebar = not client.sidebar_shown, False


async def _reload(client: Client) -> None:
    await client.call("server reload")
    client.say(f"reloaded {client.deck.paths.config_file}")


FEATURE = Feature(
    local_actions={
        "help": _help,
        "palette": _palette,
        "sidebar": _sidebar,
        "toggle-sidebar": _toggle_sidebar,
        "detach": lambda client: client.end("detach"),
        "suspend": lambda client: client.end("suspend"),
        "redraw": lambda client: client.repaint(),
        "reload-config": lambda client: client.spawn(_reload(client)),
    },
    errands={"command": _command},
)
