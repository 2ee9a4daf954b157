"""The caps on spending, and how much of them is left."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import date

from termdeck.config.project import ProjectSettings
from termdeck.config.projects import project_settings
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.spending import Spending, dollars
from termdeck.deck.deck import Deck
from termdeck.deck.reload import settings_for
from termdeck.store.ledger import ledger_total
from termdeck.store.projects import load_projects

UNPRICED_USD_PER_MILLION = 5
"""The price that a cap on cost assumes for tokens of unknown price, so that they still count."""


@dataclass(frozen=True)
class Cap:
    who: str
    """How a message about it begins, such as `today's runs have`."""
    spent: Spending
    most_usd: float
    most_tokens: int
    cost_cure: str
    tokens_cure: str = ""

    @property
    def usd_left(self) -> float:
        assumed = self.spent.unpriced_tokens * UNPRICED_USD_PER_MILLION / 1e6
        return round(self.most_usd - self.spent.cost_usd - assumed, 9)

    @property
    def reached(self) -> str:
        """What was spent and how to lift the cap, or ""."""
        spent = self.spent
        if self.most_usd and self.usd_left <= 0:
            parts = [dollars(spent.cost_usd, spent.estimated)] if spent.known_cost else []
            if spent.unpriced_tokens:
                rate = f"counted at ${UNPRICED_USD_PER_MILLION} a million"
                parts.append(f"{spent.unpriced_tokens} tokens of unknown price, {rate},")
            told = f"{' and '.join(parts)} of {dollars(self.most_usd)}"
            return f"{self.who} spent {told}; {self.cost_cure}"
        if 0 < self.most_tokens <= spent.tokens:
            told = f"{spent.tokens} tokens of {self.most_tokens}"
            return f"{self.who} used {told}; {self.tokens_cure}"
        return ""


def first_reached(caps: Iterable[Cap]) -> str:
    return next(filter(None, (cap.reached for cap in caps)), "")


def budget_under(caps: Iterable[Cap]) -> float:
    """The dollars that may still be spent; 0 when there is no cap."""
    return min((max(cap.usd_left, 1e-6) for cap in caps if cap.most_usd), default=0)


async def standing_caps(deck: Deck, checkout: str, env: Mapping[str, str], then: str) -> list[Cap]:
    """The caps in the settings. `then` says what to do after lifting one. Raises ConfigError."""
    projects = await deck.store.run(load_projects)
    project = next((one for one in projects if checkout in one.workspaces), None)
    settings, own = await settings_for(deck, env), ProjectSettings()
    if project:
        own = await asyncio.to_thread(project_settings, settings, project, env)
    usual = settings[PlanSettings]
    max_cost = usual.max_cost if own.max_cost is None else own.max_cost
    max_tokens = usual.max_tokens if own.max_tokens is None else own.max_tokens

    def cure(setting: str) -> str:
        return f"raise the cap with `termdeck config set {setting} N`, then {then}"

    caps = []
    if max_cost or max_tokens:
        spent = await deck.store.run(ledger_total, project.workspaces if project else [checkout])
        cures = cure("project.max_cost"), cure("project.max_tokens")
        caps.append(Cap("this project's runs have", spent, max_cost, max_tokens, *cures))
    if usual.max_daily_cost:
        spent = await deck.store.run(ledger_total, None, date.today().isoformat())
        most = usual.max_daily_cost
        caps.append(Cap("today's runs have", spent, most, 0, cure("plans.max_daily_cost")))
    return caps
