"""What bounds a run: the money and tokens it may spend, and how long it waits for a rate limit."""

import asyncio

from termdeck.config.project import ProjectSettings
from termdeck.config.projects import project_settings
from termdeck.config.schema import ConfigError
from termdeck.config.sections.plans import PlanSettings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.deck.reload import settings_for
from termdeck.store.projects import load_projects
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
    return await _project_overspent(deck, run, resume)


async def _project_overspent(deck: Deck, run: Run, resume: str) -> str:
    projects = await deck.store.run(load_projects)
    project = next((one for one in projects if run.project in one.workspaces), None)
    try:
        settings = await settings_for(deck, run.env)
        own = (
            await asyncio.to_thread(project_settings, settings, project, run.env)
            if project
            else ProjectSettings()
        )
    except ConfigError as error:
        return f"its caps are unknown: {error}; then run `{resume}`"
    usual = settings[PlanSettings]
    max_cost = usual.max_cost if own.max_cost is None else own.max_cost
    max_tokens = usual.max_tokens if own.max_tokens is None else own.max_tokens
    if max_cost or max_tokens:
        workspaces = project.workspaces if project else (run.project,)
        tokens, cost = await deck.store.run(project_spend, workspaces)
        cure = "raise the cap with `termdeck config set project.{} N`, then run " + f"`{resume}`"
        if max_cost and cost >= max_cost:
            return f"this project's runs have spent ${cost:.2f}; {cure.format('max_cost')}"
        if max_tokens and tokens >= max_tokens:
            return f"this project's runs have used {tokens} tokens; {cure.format('max_tokens')}"
    return ""
