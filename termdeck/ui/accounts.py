"""The accounts and today's spending of every machine, for the status line and the usage page."""

from typing import NamedTuple

from termdeck.core.gauges import UsageWindow
from termdeck.core.machine import qualified
from termdeck.core.spending import LedgerSum
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.gauges import Gauges
from termdeck.machines.machines import Machines
from termdeck.turns.meter.totals import Today

_NAME_LIMIT = 40


class ShownAccount(NamedTuple):
    name: str
    in_use: bool
    windows: list[UsageWindow]


def accounts_everywhere(deck: Deck) -> list[ShownAccount]:
    gauges = deck.part(Gauges)
    shown = [
        ShownAccount(gauges.name(one), one in map(gauges.account, deck.sessions), windows)
        for one, windows in gauges.accounts().items()
    ]
    return shown + [
        ShownAccount(qualified(machine, one_line(one.name, _NAME_LIMIT)), one.in_use, windows)
        for machine, replica in deck.part(Machines).replicas.items()
        for one in replica.meter.accounts
        if (windows := one.current)
    ]


def spent_today(deck: Deck) -> LedgerSum:
    total = LedgerSum()
    total.add(deck.part(Today).spent)
    for replica in deck.part(Machines).replicas.values():
        total.add(replica.meter.spent_today)
    return total
