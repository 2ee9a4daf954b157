"""As much of a client as a view needs to be drawn and moved through, with no server."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

from termdeck.config.keymap import build_keymap
from termdeck.config.themes import load_theme
from termdeck.core.paths import Paths
from termdeck.deck.events import Events
from termdeck.terminal.colours import Depth, OuterColours
from termdeck.ui.styles import Styles


def stand_in_client():
    def fail(error):
        raise error

    events = Events(Path("server.log"))
    events.report = fail
    no_reviews = SimpleNamespace(of=lambda root: [], seen_changes=lambda root, path: ())
    return SimpleNamespace(
        styles=Styles(load_theme(Paths(), "terminal"), Depth.TRUE, OuterColours()),
        keymap=build_keymap({}),
        deck=SimpleNamespace(events=events, part=lambda _: no_reviews),
        spawn=asyncio.ensure_future,
        tick=lambda seconds: None,
        redraw=lambda: None,
        close=lambda view: None,
        fail=fail,
    )
