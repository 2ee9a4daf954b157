"""Put one machine's signals in the inbox. That machine stores them, and its own policy decides."""

from dataclasses import replace
from typing import Any

from termdeck.core.machine import qualified
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.wire import WireError
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals
from termdeck.machines.link import Link
from termdeck.machines.messages import Id, Time, checked, understood
from termdeck.machines.mirror import local_time

SIGNAL_LIMIT = 2000
_TEXT_LIMIT = 64 << 20
"""For all of one machine's signals together."""


class RemoteSignals:
    def __init__(self, deck: Deck, link: Link) -> None:
        self._inbox, self._link, self._name = deck.part(Signals), link, link.machine.name
        self._sizes: dict[str, int] = {}
        """By their ids there."""

    def take(self, changes: dict[str, dict[str, Any] | None], whole: bool) -> None:
        if whole:
            changes = {**dict.fromkeys(self._sizes), **changes}
        for id, fields in changes.items():
            if fields is None:
                self._sizes.pop(id, None)
                self._inbox.forget_remote(qualified(self._name, id))
                continue
            signal = self._changed(qualified(self._name, id), fields)
            self._sizes[id] = len(repr(signal))
            if len(self._sizes) > SIGNAL_LIMIT or sum(self._sizes.values()) > _TEXT_LIMIT:
                del self._sizes[id]
                self._inbox.forget_remote(signal.id)
                raise WireError("its signals are too many or too long")
            self._inbox.take_remote(signal)

    def _changed(self, id: str, given: dict[str, Any]) -> Signal:
        fields = understood(given, Signal)
        fields["id"] = id
        if "session" in fields:
            fields["session"] = qualified(self._name, checked(fields["session"], Id))
        if "also_denies" in fields:
            fields["also_denies"] = tuple(qualified(self._name, o) for o in fields["also_denies"])
        for name in ("created_at", "decided_at"):
            if fields.get(name) is not None:
                fields[name] = local_time(self._link, checked(fields[name], Time))
        # A kind that this version lacks can still be answered in its pane.
        blank = Signal(id, qualified(self._name, ""), SignalKind.QUESTION, "", 0)
        return replace(self._inbox.get(id) or blank, **fields)
