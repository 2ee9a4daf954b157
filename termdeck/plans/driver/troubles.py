"""What follows when an agent fails through no fault of the step: a wait, or the run's stop."""

import asyncio
import time
from collections.abc import Mapping

from termdeck.core.errors import TermdeckError
from termdeck.core.job import Outcome, Trouble
from termdeck.core.run import CheckResult, StepRun
from termdeck.core.text import one_line
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.jobs import RESTART_SECONDS
from termdeck.plans.driver.limits import CapReached
from termdeck.plans.driver.roles import Role, reviews_all
from termdeck.plans.driver.stand_ins import is_waited_out, next_try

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


class SetupFailed(TermdeckError):
    def __init__(self, setup: CheckResult) -> None:
        said = one_line(setup.output.strip().rpartition("\n")[2], 200) or f"exit {setup.exit_code}"
        self.why = f"the setup command `{one_line(setup.command, 100)}` failed ({said})"
        super().__init__(f"{self.why}; mend it, or change it with `termdeck init --setup CMD`")


async def wait_for_reviewer(
    context: RunContext,
    env: Mapping[str, str],
    step: StepRun,
    planned: Role,
    outcome: Outcome,
    waits: int,
) -> None:
    """Return when the reviewer may try again, or raise what stops the run. A resume ends a wait."""
    who = step.attempts[-1].reviewer or str(planned)
    # A reviewer that the user named is the judge that they trust, so nobody stands in for it.
    planned = Role() if reviews_all(context.run.options) else planned
    if outcome.trouble is Trouble.INTERRUPTED:
        step.not_before = time.time() + RESTART_SECONDS
    elif is_waited_out(context.run, planned, who, outcome):
        step.not_before, why = await next_try(context, env, planned, who, outcome, waits)
        step.activity = f"its reviewer {'is ' if step.not_before else ''}{why}"
        await context.journal.log_event("review-waiting", step.activity, step)
    else:
        raise stopping_error(f"the reviewer {who}", outcome)
    await context.journal.save(step)
    while (left := step.not_before - time.time()) > 0:
        await asyncio.sleep(min(left, _CLOCK_SECONDS))
