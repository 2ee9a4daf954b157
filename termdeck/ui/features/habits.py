"""Actions that tmux users bring along."""

from functools import partial

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.deck.foreground import current_folder
from termdeck.deck.layout import Side
from termdeck.terminal.keyboard import key_named
from termdeck.ui.client import Client
from termdeck.ui.feature import Action, Feature
from termdeck.ui.keynames import chord
from termdeck.ui.session_actions import focused


def _runs(command: str, /, **arguments: object) -> Action:
    return lambda client: client.run(command, **arguments)


def _split_before(side: Side, client: Client) -> None:
    session = focused(client)

    async def start() -> None:
        await client.call("new", cwd=await current_folder(client.deck, session), split=side)
        await client.call("pane swap", other=session.id)

    client.opening_pane = client.spawn(start())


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
    actions={
        "synchronize": lambda client: client.spawn(_synchronize(client)),
        "send-prefix": lambda client: client.send_input(key_named(client.keymap.prefixes[0])),
        "split-left": partial(_split_before, "right"),
        "split-up": partial(_split_before, "down"),
        "previous-pane": _runs("pane focus", which="previous"),
        "rotate-panes": _runs("tab rotate"),
        **{f"even-{how}": _runs("tab even", how=how) for how in ("columns", "rows", "grid")},
        "clear-scrollback": _runs("pane clear"),
        "toggle-mouse": lambda client: client.spawn(_toggle_mouse(client)),
    }
)
