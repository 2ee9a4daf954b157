"""Which agent does a run's work while the one that was chosen is at its usage limit.

A stand-in gets the same `WorkerRights` as the agent that it stands in for.
"""

import time
from collections.abc import Mapping

from termdeck.agents.catalogue import Profiles
from termdeck.agents.headless.command import dialect_of
from termdeck.agents.readiness import missing_requirement
from termdeck.config.sections.limits import LimitSettings
from termdeck.core.clock import clock_text
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.job import WAITED_OUT, Outcome, Trouble
from termdeck.core.run import Run, RunOptions
from termdeck.core.session import NO_FALLBACK
from termdeck.deck.reload import settings_for
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.limits import wait_for
from termdeck.plans.driver.roles import Role
from termdeck.plans.threads import blocking
from termdeck.plans.workers.choice import agent_for_run
from termdeck.plans.workers.trust import require_trust_for_run

_UNFIT = (Trouble.LOGIN, Trouble.CREDIT, Trouble.UNTRUSTED, Trouble.MISSING)
_UNFIT_SECONDS = 365 * 86400
"""How long a stand-in that cannot work is passed over. A resume ends that."""


def available(run: Run, planned: Role) -> Role:
    """`planned`, or a stand-in while that is limited."""
    now = time.time()
    roles = [planned, *map(Role, run.stand_ins)] if planned.agent else []
    return next((one for one in roles if run.limited_until.get(one.agent, 0) <= now), planned)


def as_recorded(run: Run, planned: Role, agent: str) -> Role:
    """The role of a job that was started with `agent`: the planned one, or a stand-in's."""
    return Role(agent) if planned.agent not in ("", agent) and agent in run.stand_ins else planned


def check_stand_in(
    profiles: Profiles, name: str, options: RunOptions, cwd: str, env: Mapping[str, str]
) -> str:
    """Raise if the agent could not take over unattended, or else return its name. It blocks."""
    profile = agent_for_run(profiles, name, options, cwd, env)
    if not options.docker and (lack := missing_requirement(profile, env)):
        raise TermdeckError(f"{profile.name} {lack}")
    headless = bool(profile.headless) and not options.interactive
    confined = (headless and dialect_of(profile)) or "edits" in profile.permissions
    if not (confined or options.permission == "full" or options.docker):
        raise UsageError(f"{profile.name} cannot be kept to `edits`, so it cannot take over")
    if options.fan_out and not profile.fans_out:
        raise UsageError(f"{profile.name} starts no subagents, so it cannot take over --fan-out")
    require_trust_for_run(profile, headless, options, cwd, env)
    return profile.name


def is_waited_out(run: Run, planned: Role, agent: str, outcome: Outcome) -> bool:
    """Whether the run waits and tries again, instead of stopping.

    A stand-in that cannot work stops no run, since the chosen agent will be back.
    """
    is_stand_in = as_recorded(run, planned, agent) != planned
    return outcome.trouble in WAITED_OUT or (is_stand_in and outcome.trouble in _UNFIT)


async def next_try(
    context: RunContext,
    env: Mapping[str, str],
    planned: Role,
    agent: str,
    outcome: Outcome,
    waits: int,
) -> tuple[float, str]:
    """When the work can go on after `agent`'s trouble, and that in words."""
    run, now = context.run, time.time()
    until, words = wait_for(context.deck.settings, outcome, waits)
    if outcome.trouble is Trouble.OUTAGE or not planned.agent:
        return until, words
    is_limit = outcome.trouble is Trouble.LIMIT
    run.limited_until[agent] = until if is_limit else now + _UNFIT_SECONDS
    if not is_limit:
        await context.journal.log_event("no-fallback", f"{agent} cannot work: {outcome.problem}")
    run.stand_ins = await _stand_ins(context, env)
    until, soonest = min(
        ((run.limited_until.get(one, 0), one) for one in (planned.agent, *run.stand_ins)),
        key=lambda pair: max(pair[0], now),
    )
    if until <= now:
        why = "met a usage limit" if is_limit else "cannot work"
        return 0, f"{agent} {why}; {soonest} takes over"
    if soonest != agent:
        words = f"waiting until {clock_text(until, now)}, when {soonest} can go on"
    return until, words


async def _stand_ins(context: RunContext, env: Mapping[str, str]) -> list[str]:
    deck, run, usable = context.deck, context.run, []
    own = run.options.fallback_agent
    named = [own] if own else (await settings_for(deck, env))[LimitSettings].fallback_agents
    for name in named if own != NO_FALLBACK else ():
        try:
            usable.append(
                await blocking(check_stand_in, deck.profiles, name, run.options, run.project, env)
            )
        except TermdeckError as error:
            await context.journal.log_event("no-fallback", f"{name} cannot take over: {error}")
    return usable
