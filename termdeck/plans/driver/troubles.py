"""What follows when an agent fails through no fault of the step: a wait, or the run's stop."""

import asyncio
import time

from termdeck.core.errors import TermdeckError
from termdeck.core.run import WAITED_OUT, Outcome, StepRun, Trouble
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import RESTART_SECONDS
from termdeck.plans.driver.limits import CapReached, wait_for

_CLOCK_SECONDS = 1.0
"""The time between looks at the clock, which runs on while a laptop sleeps and timers do not."""


def stopping_error(who: str, outcome: Outcome) -> TermdeckError:
    problem = one_line(outcome.problem.strip().rpartition("\n")[2], 400)
    match outcome.trouble:
        case Trouble.CAP:
            return CapReached(outcome.problem)
        case Trouble.LOGIN:
            return TermdeckError(f"{who} is not logged in ({problem}); log in, or set its API key")
        case Trouble.CREDIT:
            cure = "add some, or choose another agent with --agent"
            return TermdeckError(f"{who} has no credit left ({problem}); {cure}")
        case Trouble.UNTRUSTED:
            return TermdeckError(f"{who} asks whether the folder is trusted; --trust says it is")
    return TermdeckError(f"{who} cannot start: {problem}")


async def wait_for_reviewer(
    context: RunContext, step: StepRun, who: str, outcome: Outcome, waits: int
) -> None:
    """Return when the reviewer may try again, or raise what stops the run. A resume ends a wait."""
    if outcome.trouble is Trouble.INTERRUPTED:
        step.not_before = time.time() + RESTART_SECONDS
    elif outcome.trouble in WAITED_OUT:
        step.not_before, why = wait_for(context.deck.settings, outcome, waits)
        step.activity = f"its reviewer is {why}"
        await context.journal.log_event("review-waiting", step.activity, step)
    else:
        raise stopping_error(f"the reviewer {who}", outcome)
    await context.journal.save(step)
    while (left := step.not_before - time.time()) > 0:
        await asyncio.sleep(min(left, _CLOCK_SECONDS))
