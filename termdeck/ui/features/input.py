"""Actions that decide where keys and the mouse go."""

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.terminal.keyboard import key_named
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import chord
from termdeck.ui.remote_pastes import RemotePastes


async def _synchronize(client: Client) -> None:
    if await client.call("tab sync") == "on":
        stop = chord(client.keymap, "synchronize") or "the palette"
        client.say(f"what you type goes to every pane of this tab; {stop} stops that")
    else:
        client.say("what you type goes to this pane only")


async def _toggle_mouse(client: Client) -> None:
    on = not client.deck.settings[TerminalSettings].mouse
    overridden = await client.call("config set", key="terminal.mouse", value=str(on))
    client.say(overridden or f"the mouse is {'termdeck' if on else 'your terminal'}'s now")


FEATURE = Feature(
    local_actions={
        "synchronize": lambda client: client.spawn(_synchronize(client)),
        "send-prefix": lambda client: client.send_input(key_named(client.keymap.prefixes[0])),
        "toggle-mouse": lambda client: client.spawn(_toggle_mouse(client)),
    },
    attached=RemotePastes,
)
