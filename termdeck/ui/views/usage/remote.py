"""The ledgers of the other machines. The page is drawn without them until they arrive."""

import asyncio
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.machines import Machines
from termdeck.machines.messages import checked
from termdeck.machines.meters import ToldSum
from termdeck.turns.meter.totals import KEYS, LedgerEntry
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line, wrap

_MOST_ENTRIES = 5000
_KEY_LIMIT = 100


class RemoteLedgers:
    def __init__(self, client: Client) -> None:
        self._client, self._replicas = client, client.deck.part(Machines).replicas
        self._entries: dict[str, list[LedgerEntry]] = {}
        self._problems: dict[str, str] = {}
        self._read_for: dict[str, object] = {}
        self._reading: dict[str, asyncio.Task[None]] = {}

    def entries(self) -> list[LedgerEntry]:
        """A machine is asked again when it has spent more, or its link has changed."""
        for name, replica in self._replicas.items():
            state = (replica.meter.today, replica.link.state)
            if state != self._read_for.get(name) and name not in self._reading:
                self._read_for[name] = state
                self._reading[name] = self._client.deck.events.spawn(self._read(name))
        return [entry for name in self._replicas for entry in self._entries.get(name, ())]

    def gap_lines(self, width: int) -> list[Line]:
        gaps = [
            (name, replica.link.refusal or self._problems.get(name) or "it has not answered yet")
            for name, replica in self._replicas.items()
            if name not in self._entries
        ]
        told = ([("warning", f"The charts leave out {name}: {why}")] for name, why in gaps)
        return [line for one in told for line in wrap(one, width)]

    def close(self) -> None:
        for task in self._reading.values():
            task.cancel()

    async def _read(self, machine: str) -> None:
        try:
            usage = checked(await self._client.call("usage", on=machine), dict[str, Any])
            rows = checked(usage.get("entries"), list[dict[str, Any]])[:_MOST_ENTRIES]
            self._entries[machine] = [_entry(row) for row in rows]
        except TermdeckError as error:
            self._problems[machine] = str(error)
        del self._reading[machine]
        self._client.redraw()


def _entry(row: dict[str, Any]) -> LedgerEntry:
    keys = {key: one_line(str(row.get(key) or ""), _KEY_LIMIT) for key in KEYS}
    return keys, checked(row, ToldSum).spent
