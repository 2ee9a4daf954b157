"""A key that was meant for one thing must not land on whatever has just taken its place."""

import time

from termdeck.config.sections.inbox import InboxSettings
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler


class Settling:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._changed_at = 0.0

    def unsettle(self) -> None:
        """What the keys act on has changed, and the user did not move there."""
        self._changed_at = time.monotonic()

    def unless_unsettled(self, act: Handler, changed_at: float = 0.0) -> None:
        seconds = self._client.deck.settings[InboxSettings].settle_seconds
        if time.monotonic() - max(changed_at, self._changed_at) >= seconds:
            act()
        else:
            self._client.say("that had only just appeared, so nothing was done; look again", True)
