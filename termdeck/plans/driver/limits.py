"""What bounds a run: the money and tokens it may spend, and how long it waits for a rate limit."""

from termdeck.config.sections.plans import PlanSettings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.store.runs import project_spend

_DOUBLINGS = 4
_MOST_WAITS = 100


def limit_wait(settings: Settings, waits: int) -> float:
    """How long to wait for a limit that has been waited for `waits` times in a row."""
    if waits and waits % _MOST_WAITS == 0:
        raise TermdeckError(f"a rate or usage limit has outlasted {waits} waits; check the account")
    return settings[PlanSettings].limit_wait_seconds * (1 << min(waits, _DOUBLINGS))


async def overspent(deck: Deck, run: Run) -> str:
    """Which cap has been reached and how to lift it, or ""."""
    resume, options = f"termdeck plan resume {run.id}", run.options
    if 0 < options.max_cost <= run.cost_usd:
        spent = f"it has spent ${run.cost_usd:.2f} of ${options.max_cost:.2f}"
        return f"{spent}; `{resume} --max-cost USD` goes on"
    if 0 < options.max_tokens <= run.tokens:
        spent = f"it has used {run.tokens} of {options.max_tokens} tokens"
        return f"{spent}; `{resume} --max-tokens N` goes on"
    caps = deck.settings[PlanSettings].of_project(run.project)
    if caps.max_cost or caps.max_tokens:
        tokens, cost = await deck.store.run(project_spend, run.project)
        cure = f"under [plans] in the config, then run `termdeck server reload` and `{resume}`"
        if caps.max_cost and cost >= caps.max_cost:
            return f"this project's runs have spent ${cost:.2f}; raise `max_cost` {cure}"
        if caps.max_tokens and tokens >= caps.max_tokens:
            return f"this project's runs have used {tokens} tokens; raise `max_tokens` {cure}"
    return ""
