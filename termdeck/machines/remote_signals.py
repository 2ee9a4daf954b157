"""Put one machine's signals in the inbox. That machine stores them, and its own policy decides."""

import time
from dataclasses import replace
from typing import Any

from termdeck.core.machine import qualified
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line
from termdeck.core.wire import WireError
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals
from termdeck.machines.link import Link
from termdeck.machines.messages import Id, Time, checked, understood
from termdeck.machines.mirror import local_time

SIGNAL_LIMIT = 2000
_TEXT_LIMIT = 64 << 20
"""For all of one machine's signals together."""
_LIST_LIMIT = 1000
_LINE_LIMITS = {"decision": 20, "decided_by": 40, "caption": 200, "tool": 200, "subagent": 200}


class RemoteSignals:
    def __init__(self, deck: Deck, link: Link) -> None:
        self._inbox, self._link, self._name = deck.part(Signals), link, link.machine.name
        self._sizes: dict[str, int] = {}
        """By their ids there."""
        self._size = 0
        self._inbox.link_refusals[self._name] = lambda: link.refusal

    def take(self, changes: dict[str, dict[str, Any] | None], whole: bool) -> None:
        if whole:
            gone = (id for id in self._sizes if id not in changes)
            changes = {**dict.fromkeys(gone), **changes}
        for id, fields in changes.items():
            self._size -= self._sizes.pop(id, 0)
            if fields is None:
                self._inbox.forget_remote(qualified(self._name, id))
                continue
            signal = self._changed(qualified(self._name, id), fields)
            self._sizes[id] = size = len(repr(signal))
            self._size += size
            longest = max(map(len, (signal.choices, signal.takes, signal.also_denies)))
            too_many = len(self._sizes) > SIGNAL_LIMIT or longest > _LIST_LIMIT
            if too_many or self._size > _TEXT_LIMIT:
                self._size -= self._sizes.pop(id)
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
        for name in fields.keys() & _LINE_LIMITS:
            fields[name] = one_line(fields[name], _LINE_LIMITS[name])
        for name in ("created_at", "decided_at"):
            if fields.get(name) is not None:
                fields[name] = min(local_time(self._link, checked(fields[name], Time)), time.time())
        if known := self._inbox.get(id):
            # The clocks are compared anew for each link, and that must not reorder the inbox.
            fields.pop("created_at", None)
            return replace(known, **fields)
        # A kind that this version lacks can still be answered in its pane.
        blank = Signal(id, qualified(self._name, ""), SignalKind.QUESTION, "", 0)
        return replace(blank, **fields)
