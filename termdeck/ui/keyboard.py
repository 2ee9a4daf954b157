"""Send each key where it belongs: to the prefix, to an action, to a view, or to a program."""

from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Paste
from termdeck.terminal.input import PASTE_LIMIT
from termdeck.terminal.keyboard import key_named
from termdeck.ui.client import Client
from termdeck.ui.key_repeat import KeyRepeat
from termdeck.ui.keynames import chord, spelled
from termdeck.ui.passthrough import Passthrough
from termdeck.ui.root import Root
from termdeck.ui.screen_part import ScreenPart
from termdeck.watch.synchronized import SynchronizedInput


class Keyboard:
    def __init__(self, client: Client, root: Root) -> None:
        self._client, self._root = client, root
        self._synchronized = client.deck.part(SynchronizedInput)
        self.repeat = KeyRepeat(client, self._deliver)
        self.passthrough = Passthrough(client, self._deliver)

    def press(self, key: Key) -> Session | None:
        """Returns the session whose program may have got the key, if one did."""
        client, keymap = self._client, self._client.keymap
        if client.held_key.is_repeat(key.name):
            client.say(f"{spelled(key.name)} was held or pressed twice, so it counted once", True)
            return None
        if client.message and client.message.error:
            client.message = None
            client.redraw()
        if self.repeat.last and self.repeat.takes(key):
            return None
        if client.views and client.views[-1].takes_every_key:
            return self._deliver(key)
        if client.after_prefix:
            client.after_prefix = False
            client.redraw()
            return self._after_prefix(key)
        if key.name in keymap.prefixes:
            client.after_prefix = True
            client.redraw()
            return None
        if action := keymap.direct.get(key.name):
            return self._direct(key, action)
        return self._deliver(key)

    def paste(self, paste: Paste) -> None:
        client = self._client
        client.after_prefix = False
        self.repeat.end()
        if paste.refused:
            client.say(f"a paste is limited to {PASTE_LIMIT >> 20} MB; nothing was pasted", True)
        elif self._is_kept(paste):
            pass
        elif (view := self._root.keyboard_view()) is None:
            self._send(paste)
        else:
            view.pasted(paste)
        client.redraw()

    def _is_kept(self, event: Key | Paste) -> bool:
        client = self._client
        if not client.key_keepers or client.views or client.in_sidebar or client.popup:
            return False
        session = client.session
        return bool(session and any(keep(session, event) for keep in client.key_keepers[::-1]))

    def _deliver(self, key: Key) -> Session | None:
        if self._is_kept(key):
            return None
        if view := self._root.keyboard_view():
            view.press(key)
            self._client.redraw()
            return None
        return self._send(key)

    def _send(self, event: Key | Paste) -> Session | None:
        client = self._client
        session = client.send_input(event)
        if session and not client.popup and self._synchronized.tabs:
            self._synchronized.pass_on(event, session, client.viewpoint, client.pane_views)
        return session

    def _after_prefix(self, key: Key) -> Session | None:
        client, keymap = self._client, self._client.keymap
        action = keymap.action("deck", key.name)
        if action == "send-prefix":
            return self._deliver(key_named(keymap.prefixes[0]))
        if action:
            self.repeat.act(key)
        elif key.name in keymap.prefixes or key.name in keymap.direct:
            return self._deliver(key)
        elif keymap.action("dialog", key.name) != "cancel":
            keys = chord(keymap, "help")
            cure = f"; {keys} shows the keys" if keys else ""
            client.say(f"{spelled(key.name)} does nothing after the prefix{cure}", error=True)
        return None

    def _direct(self, key: Key, action: str) -> Session | None:
        client, view = self._client, self._root.keyboard_view()
        if view and self._uses(view, key):
            return self._deliver(key)
        if client.popup and not view and action not in client.popup.purpose.toggles:
            return self._deliver(key)
        programs = client.keymap.passthrough.get(key.name)
        if programs and not (view or client.popup) and (session := client.session):
            self.passthrough.press(key, action, session, programs)
            return session
        client.act(action)
        return None

    def _uses(self, view: ScreenPart, key: Key) -> bool:
        """A view's own keys come first, and a stray key never closes one that holds typed text."""
        actions = (self._client.keymap.action(mode, key.name) for mode in view.modes)
        return view.takes_text or any(action and view.handler(action) for action in actions)
