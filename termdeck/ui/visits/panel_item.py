"""What a panel shows in place of things that are on the focused pane's machine."""

from collections.abc import Mapping
from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.panel import Item, Rank
from termdeck.ui.text.spans import clip


def item_afar(client: Client, width: int, words: str, actions: Mapping[str, str]) -> list[Item]:
    """`actions` gives the deck's action for each of the panel's. Empty for a local pane."""
    if not ((session := client.session) and session.machine):
        return []
    line = clip([("accent", f"{session.machine} "), ("muted", words)], width)
    handlers = {name: partial(client.act, action) for name, action in actions.items()}
    return [Item("afar", [line], handlers, rank=Rank.HISTORY)]
