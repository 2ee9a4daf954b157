"""Who works on a step, who reviews it, and which checks it must pass."""

from collections.abc import Sequence
from typing import NamedTuple

from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.profile import Profile
from termdeck.core.run import RunOptions
from termdeck.plans.model import Plan, Step
from termdeck.plans.parsing.preview import checks_of


class Role(NamedTuple):
    """An agent, or else a shell command."""

    agent: str = ""
    model: str = ""
    command: str = ""

    def __str__(self) -> str:
        return self.agent or self.command


def checks_for(step: Step, plan: Plan, options: RunOptions) -> list[str]:
    """Its own checks, and then the project's."""
    project = filter(_can_fail, options.default_checks)
    return list(dict.fromkeys([*own_checks(step, plan, options), *project]))


def own_checks(step: Step, plan: Plan, options: RunOptions) -> list[str]:
    """The checks that the plan or the command line asks of a step, without the project's."""
    return list(dict.fromkeys(filter(_can_fail, [*checks_of(step, plan), *options.checks])))


def worker_for(step: Step, options: RunOptions) -> Role:
    if options.agent_command and not step.agent:
        return Role(command=options.agent_command)
    agent = step.agent.lower() or options.agent
    # A model's name means nothing to another agent.
    return Role(agent, step.model or (options.model if agent == options.agent else ""))


def reviewer_for(step: Step, options: RunOptions) -> Role | None:
    """Who reviews the step when its checks leave a doubt, or when `reviews_all`."""
    if reviews_all(options):
        return Role(options.reviewer.lower(), command=options.review_command)
    return None if options.no_review else worker_for(step, options)


def reviews_all(options: RunOptions) -> bool:
    return bool(options.reviewer or options.review_command)


def access_for(
    worker: Profile | str, options: RunOptions, folder: str, checks: Sequence[str] | None
) -> WorkerRights:
    """What a worker may do. `checks` is None for a reviewer, which may only read."""
    headless = not isinstance(worker, str) and bool(worker.headless)
    contained = bool(options.docker)
    if checks is None:
        return WorkerRights("read-only", folder, (), headless, contained=contained)
    return WorkerRights(
        "full" if options.permission == "full" else "edits",
        folder,
        list(dict.fromkeys(options.allow)),
        headless and not options.interactive,
        list(checks),
        contained=contained,
    )


def _can_fail(check: str) -> bool:
    """Whether it runs anything. A blank or a comment exits 0, which would look like proof."""
    return any(line.strip()[:1] not in ("", "#") for line in check.split("\n"))
