"""Refuse keys for a moment after their target changes, as they were meant for the old one."""

import time

from termdeck.config.sections.inbox import InboxSettings
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler


class SettleGuard:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._changed_at = 0.0

    def note_change(self) -> None:
        """Call when the selection has changed without the user moving it."""
        self._changed_at = time.monotonic()

    def run_if_settled(self, act: Handler, changed_at: float = 0.0) -> None:
        seconds = self._client.deck.settings[InboxSettings].settle_seconds
        if time.monotonic() - max(changed_at, self._changed_at) >= seconds:
            act()
        else:
            # Otherwise a key that is held down would act as soon as the moment had passed.
            spend_key(self._client)
            self._client.say("that had only just appeared, so nothing was done; look again", True)


def spend_key(client: Client) -> None:
    """The repeats of the key that is being acted on will reach nothing, not even a pane."""
    client.held_key.spend(client.deck.settings[InboxSettings].settle_seconds)
