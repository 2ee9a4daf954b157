"""What bounds a run: its caps, its deadline, and how long it waits for a limit or an outage."""

import time
from contextlib import suppress

from termdeck.config.schema import ConfigError
from termdeck.config.sections.plans import PlanSettings
from termdeck.config.settings import Settings
from termdeck.core.clock import clock_text
from termdeck.core.errors import TermdeckError
from termdeck.core.job import Outcome, Trouble
from termdeck.core.run import Run
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.plans.workers.caps import Cap, budget_under, first_reached, standing_caps

_DOUBLINGS = 4
_MOST_WAITS = 100
_LONGEST_RESET_SECONDS = 35 * 86400


class CapReached(TermdeckError):
    """Pauses the run, whereas any other error fails it. Its text says how to go on."""


def wait_for(settings: Settings, outcome: Outcome, waits: int) -> tuple[float, str]:
    """Until when to wait, and that in words, after `waits` such waits in a row."""
    now, limited = time.time(), outcome.trouble is Trouble.LIMIT
    what = "a rate or usage limit" if limited else "an outage"
    said = one_line(outcome.problem.strip().rpartition("\n")[2], 120)
    if waits and waits % _MOST_WAITS == 0:
        raise TermdeckError(f"{what} has outlasted {waits} waits ({said}); check the provider")
    until = now + settings[PlanSettings].limit_wait_seconds * (1 << min(waits, _DOUBLINGS))
    # A stated time that has proved wrong before no longer shortens the wait.
    if limited and (until if waits else now) < outcome.resets_at < now + _LONGEST_RESET_SECONDS:
        until = outcome.resets_at
        return until, f"waiting until {clock_text(until, now)}, when {what} resets"
    return until, f"waiting until {clock_text(until, now)} for {what}: {said}"


def past_deadline(run: Run, starts_at: float) -> str:
    """Why no attempt may start at that time, or ""."""
    until, now = run.options.until, time.time()
    if not 0 < until <= starts_at:
        return ""
    told = f"it was to start no attempt after {clock_text(until, now)}"
    if until > now:
        told += f", and has to wait until {clock_text(starts_at, now)}"
    return f"{told}; `termdeck plan resume {run.id}` goes on"


async def overspent(deck: Deck, run: Run) -> str:
    """Which cap has been reached and how to lift it, or ""."""
    try:
        return first_reached(await _caps(deck, run))
    except ConfigError as error:
        return f"its caps are unknown: {error}; then run `termdeck plan resume {run.id}`"


async def budget_of(deck: Deck, run: Run) -> float:
    """The dollars that it may still spend; 0 when there is no cap."""
    with suppress(ConfigError):
        return budget_under(await _caps(deck, run))
    return 0


async def cap_on_attempts(deck: Deck, run: Run) -> str:
    """Like `overspent`, but an error in the config is ignored, so that it ends no running work."""
    with suppress(ConfigError):
        return first_reached(await _caps(deck, run))
    return _own_cap(run).reached


async def _caps(deck: Deck, run: Run) -> list[Cap]:
    then = f"run `termdeck plan resume {run.id}`"
    return [_own_cap(run), *await standing_caps(deck, run.project, run.env, then)]


def _own_cap(run: Run) -> Cap:
    resume, options = f"termdeck plan resume {run.id}", run.options
    cures = f"`{resume} --max-cost USD` goes on", f"`{resume} --max-tokens N` goes on"
    return Cap("it has", run, options.max_cost, options.max_tokens, *cures)
