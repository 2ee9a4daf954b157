"""Tokens and dollars, and how they are put in words. An unknown cost is never shown as zero."""

from collections.abc import Iterable
from dataclasses import asdict

from termdeck.core.dataclass import dataclass


@dataclass(kw_only=True)
class Spending:
    tokens: int = 0
    cost_usd: float = 0
    """As far as it is known."""
    estimated_tokens: int = 0
    """Those of the tokens whose cost was worked out from a table of prices."""
    unpriced_tokens: int = 0
    """Those of the tokens that have no known price, and so are missing from the cost."""

    def add(self, other: "Spending") -> None:
        self.tokens += other.tokens
        self.cost_usd += other.cost_usd
        self.estimated_tokens += other.estimated_tokens
        self.unpriced_tokens += other.unpriced_tokens

    def since(self, earlier: "Spending") -> "Spending":
        """What has been added to an `earlier` count of the same work."""
        return Spending(
            tokens=self.tokens - earlier.tokens,
            cost_usd=self.cost_usd - earlier.cost_usd,
            estimated_tokens=self.estimated_tokens - earlier.estimated_tokens,
            unpriced_tokens=self.unpriced_tokens - earlier.unpriced_tokens,
        )

    @property
    def estimated(self) -> bool:
        return bool(self.estimated_tokens)

    @property
    def is_partial(self) -> bool:
        return bool(self.unpriced_tokens)

    @property
    def known_cost(self) -> float | None:
        """For JSON, where an unknown cost is null."""
        return round(self.cost_usd, 6) or None

    @property
    def cost_text(self) -> str:
        """Such as `$1.20`, `~$1.20` for an estimate, and `$1.20+` if part is unknown. Or ""."""
        if not self.known_cost:
            return ""
        return dollars(self.cost_usd, self.estimated) + ("+" if self.is_partial else "")

    @property
    def spent_text(self) -> str:
        """The cost and the tokens, with the marks spelled out. "" if nothing was reported."""
        if not self.known_cost:
            return f"{self.tokens} tokens, cost unknown" if self.tokens else ""
        estimate = " (estimated)" if self.estimated else ""
        unpriced = f" ({self.unpriced_tokens} of unknown cost)" if self.unpriced_tokens else ""
        return f"{self.cost_text}{estimate}, {self.tokens} tokens{unpriced}"


@dataclass(kw_only=True)
class LedgerSum(Spending):
    """A sum of the ledger's entries, some of which may be gaps."""

    uncounted: int = 0
    """How many agents worked, a day each, without reporting what they spent."""

    def add(self, other: Spending) -> None:
        super().add(other)
        self.uncounted += other.uncounted if isinstance(other, LedgerSum) else 0

    @property
    def is_partial(self) -> bool:
        return bool(self.unpriced_tokens or self.uncounted)

    @property
    def cost_words(self) -> str:
        """`$?` when all of the cost is unknown, and "" when nothing was spent."""
        return self.cost_text or ("$?" if self.is_partial else "")

    def as_json(self) -> dict[str, object]:
        cost = self.cost_text or ("unknown" if self.is_partial else dollars(0))
        return asdict(self) | {"cost_usd": self.known_cost, "cost": cost}


@dataclass(frozen=True, slots=True)
class Bill:
    """What an agent itself says that it spent between two times."""

    since: float
    until: float
    cost_usd: float


def total_spending(parts: Iterable[Spending]) -> Spending:
    total = Spending()
    for part in parts:
        total.add(part)
    return total


def dollars(amount: float, estimated: bool = False) -> str:
    if 0 < amount < 0.005:
        return "<$0.01"  # Under a cent, it hardly matters who counted.
    return f"~${amount:,.2f}" if estimated else f"${amount:,.2f}"
