"""What a machine tells of its spending today, and of its accounts' usage windows."""

import time
from dataclasses import asdict, field, replace
from typing import Annotated, Any

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import UsageWindow
from termdeck.core.spending import LedgerSum
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.gauges import Gauges
from termdeck.machines.messages import Amount, Count, Time, understood
from termdeck.turns.meter.totals import Today, next_midnight

_NAME_LIMIT = 40


@dataclass(frozen=True)
class ToldSum:
    tokens: Count = 0
    cost_usd: Amount | None = None
    estimated_tokens: Count = 0
    unpriced_tokens: Count = 0
    uncounted: Count = 0

    @property
    def spent(self) -> LedgerSum:
        return LedgerSum(**asdict(replace(self, cost_usd=self.cost_usd or 0)))


@dataclass(frozen=True)
class ToldWindow:
    name: str
    used_percent: Annotated[float, msgspec.Meta(ge=0, le=1000)]
    resets_at: Time
    told_at: Time


@dataclass(frozen=True)
class ToldAccount:
    name: str
    in_use: bool
    windows: Annotated[tuple[ToldWindow, ...], msgspec.Meta(max_length=20)]

    @property
    def current(self) -> list[UsageWindow]:
        named = (replace(one, name=one_line(one.name, _NAME_LIMIT)) for one in self.windows)
        windows = (UsageWindow(**asdict(one)) for one in named)
        return [one for one in windows if one.holds_until > time.time()]


@dataclass(frozen=True)
class Meter:
    today: ToldSum = field(default_factory=ToldSum)
    midnight: Time = 0
    """When that machine's day ends."""
    accounts: Annotated[tuple[ToldAccount, ...], msgspec.Meta(max_length=50)] = ()

    @property
    def spent_today(self) -> LedgerSum:
        return self.today.spent if time.time() < self.midnight else LedgerSum()

    def taking(self, changes: dict[str, Any]) -> "Meter":
        return replace(self, **understood(changes, Meter))


def meter_of(deck: Deck) -> dict[str, Any]:
    """The fields of this machine's `Meter`."""
    gauges = deck.part(Gauges)
    in_use = {gauges.account(one) for one in deck.sessions}
    accounts = [
        {"name": gauges.name(one), "in_use": one in in_use, "windows": list(map(asdict, windows))}
        for one, windows in gauges.accounts().items()
    ]
    today = asdict(deck.part(Today).spent)
    return {"today": today, "midnight": next_midnight(), "accounts": accounts}
