"""Let moves and resizes go on after one prefix, without taking the text that is typed next.

A key that types nothing repeats at once. One that types a character is held for a moment, because
the `l` that moves right again and the `l` of `ls` look alike: only what follows tells them apart.
"""

import time
from collections.abc import Callable
from typing import cast

from termdeck.core.timers import Alarm
from termdeck.deck import tiling
from termdeck.terminal.events import Key
from termdeck.ui.client import Client

_FAMILIES = ("focus-", "resize-", "swap-", "move-tab-")
_PAUSE_SECONDS = 0.35
"""A held key that is followed by so long a pause was a move, and not the start of a word."""
_LONGEST_WORD = 2
"""This many of one key may still begin a word, such as `ll`. Any more are moves."""


class KeyRepeat:
    def __init__(self, client: Client, type_key: Callable[[Key], object]) -> None:
        self._client, self._type_key = client, type_key
        self.last: Key | None = None
        """The key that may be repeated. While it is None, `takes` need not be asked."""
        self._until = 0.0
        self._held: list[Key] = []
        self._pause = Alarm(self._act_on_held)
        client.cleanup.callback(self._release)

    def act(self, key: Key) -> None:
        """Do what the key does after the prefix, and let it repeat if it may."""
        keymap, action = self._client.keymap, self._action(key)
        repeats = key.name in keymap.repeat or _family(action)
        self.last = key if repeats else None
        self._until = time.monotonic() + keymap.repeat_ms / 1000
        self._client.act(action)

    def takes(self, key: Key) -> bool:
        if not self._goes_on(key):
            self.end()
            return False
        self._held.append(key)
        if not key.text or len(self._held) > _LONGEST_WORD:
            self._act_on_held()
        else:
            self._pause.after(_PAUSE_SECONDS)
        return True

    def end(self) -> None:
        """Something else has come, so the keys that are held were text."""
        self.last = None
        for key in self._release():
            self._type_key(key)

    def _act_on_held(self) -> None:
        try:
            for key in self._release():
                self.act(key)
        except Exception as error:
            self._client.fail(error)

    def _release(self) -> list[Key]:
        self._pause.cancel()
        held, self._held = self._held, []
        return held

    def _action(self, key: Key) -> str:
        return self._client.keymap.action("deck", key.name) or ""

    def _goes_on(self, key: Key) -> bool:
        last, action, named = self.last, self._action(key), self._client.keymap.repeat
        if last is None or not action or not (self._held or time.monotonic() < self._until):
            return False
        if key == last:
            return True
        if self._held and not key.text:
            # This is a letter followed by an arrow, which is someone editing a word.
            return False
        if self._leads_nowhere(action):
            return False
        if key.name in named and last.name in named:
            return True
        return not key.text and _family(action) == _family(self._action(last)) != ""

    def _leads_nowhere(self, action: str) -> bool:
        """After a move sideways, Up with no pane above is meant for the shell's history."""
        client = self._client
        session, area = client.session, client.viewpoint.area
        if _family(action) != "focus-" or session is None or area is None or self._held:
            return False
        way = cast(tiling.Direction, action.removeprefix("focus-"))
        return not tiling.neighbours(
            client.deck.tabs.shown(client.viewpoint, area), session.id, way
        )


def _family(action: str) -> str:
    return next((family for family in _FAMILIES if action.startswith(family)), "")
