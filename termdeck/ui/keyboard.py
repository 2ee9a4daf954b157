"""Send each key where it belongs: to the prefix, to a view, or to a program."""

import time

from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Paste
from termdeck.terminal.input import PASTE_LIMIT
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord, spelled
from termdeck.ui.root import Root

_REPEAT_SECONDS = 0.6


class Keyboard:
    def __init__(self, client: Client, root: Root) -> None:
        self._client, self._root = client, root
        self._repeat_until = 0.0

    def press(self, key: Key) -> Session | None:
        """Returns the session whose program got the key, if one did."""
        client, keymap = self._client, self._client.keymap
        if client.message and client.message.error:
            client.message = None
            client.redraw()
        if key.name in keymap.prefixes:
            client.after_prefix = not client.after_prefix
            client.redraw()
            if client.after_prefix:
                return None
        elif client.after_prefix:
            client.after_prefix = False
            self._after_prefix(key)
            return None
        elif self._repeat_until and self._repeat(key):
            return None
        if view := self._root.keyboard_view():
            view.press(key)
            client.redraw()
            return None
        return client.send_input(key)

    def paste(self, paste: Paste) -> None:
        client = self._client
        client.after_prefix = False
        if paste.refused:
            client.say(f"a paste is limited to {PASTE_LIMIT >> 20} MB; nothing was pasted", True)
        elif (view := self._root.keyboard_view()) is None:
            client.send_input(paste)
        else:
            view.pasted(paste)
        client.redraw()

    def _after_prefix(self, key: Key) -> None:
        client = self._client
        client.redraw()
        if action := client.keymap.action("deck", key.name):
            self._act(action)
        elif client.keymap.action("dialog", key.name) != "cancel":
            keys = chord(client.keymap, "help")
            cure = f"; {keys} shows the keys" if keys else ""
            client.say(f"{spelled(key.name)} does nothing after the prefix{cure}", error=True)

    def _act(self, action: str) -> None:
        if action.startswith("resize-"):
            self._repeat_until = time.monotonic() + _REPEAT_SECONDS
        self._client.act(action)

    def _repeat(self, key: Key) -> bool:
        """Resizing goes on without the prefix, but never takes a key that types something."""
        action = self._client.keymap.action("deck", key.name) or ""
        again = (
            time.monotonic() < self._repeat_until and action.startswith("resize-") and not key.text
        )
        self._repeat_until = 0.0
        if again:
            self._act(action)
        return again
