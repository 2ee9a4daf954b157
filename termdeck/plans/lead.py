"""A run's lead: an ordinary agent session that is told of the run, for the user to talk to."""

import asyncio
import shlex
import shutil
import sys
from collections.abc import Mapping

from termdeck.agents.launch import Launch
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.paths import Paths
from termdeck.core.run import Run, StepRun, StepState
from termdeck.core.text import one_line
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.resume import resume
from termdeck.deck.session import Session
from termdeck.deck.tabs import Viewpoint
from termdeck.plans.folder import RunFolder
from termdeck.plans.workers.choice import installed_agent

_STEPS_TOLD = 30


async def open_lead(
    deck: Deck,
    run: Run,
    agent: str | None,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
) -> Session:
    """Open the run's lead, with its earlier conversation. Naming another agent starts a new one."""
    name = f"lead-{run.id}"
    earlier = [
        record
        for record in deck.sessions.records.values()
        if record.name.startswith(name) and agent in (None, record.agent) and not record.failure
    ]
    if earlier:
        session = deck.sessions.open.get(earlier[-1].id)
        if session is None or session.record.ended_at:
            session = await resume(deck, earlier[-1], env, viewpoint)
    else:
        chosen = agent or run.options.agent or deck.settings[PlanSettings].agent
        profile = await asyncio.to_thread(installed_agent, deck.profiles, chosen, run.project, env)
        launch = Launch(prompt=await asyncio.to_thread(briefing, run, deck.paths, env))
        wanted = NewSession(run.project, env, profile.name, deck.sessions.free_name(name), launch)
        session = lifecycle.create(deck, wanted)
        place(deck, session, viewpoint, Placement(tab=True, focus=False))
        size_for_pane(deck, session, viewpoint)
        await lifecycle.start(deck, session, launch)
    session.record.check_started()
    return session


def briefing(run: Run, paths: Paths, env: Mapping[str, str]) -> str:
    """The lead's first prompt. It blocks."""
    found = shutil.which("termdeck", path=env.get("PATH", ""))
    plan = ("termdeck" if found else f"{shlex.quote(sys.executable)} -m termdeck") + " plan"
    folder = RunFolder.of(paths, run.id)
    troubled_first = sorted(
        run.steps, key=lambda step: (step.state is StepState.COMPLETED, not step.attempts)
    )
    steps = [_step_line(step) for step in troubled_first[:_STEPS_TOLD]]
    if more := len(run.steps) - len(steps):
        steps.append(f"- and {more} more")
    where = f"on the branch {run.branch}, in {run.folder}" if run.branch else f"in {run.folder}"
    return "\n".join(
        [
            f"I want to talk about run {run.id} of the plan “{run.title}”. Other agents do its "
            "steps, and termdeck checks them. Do no step yourself, and change the run only when "
            "I ask.",
            "",
            f"It is {run.status}, with {run.done} of {len(run.steps)} steps done. {run.reason}",
            *steps,
            "",
            f"The work is {where}. The plan is {folder.plan}; beside it are {folder.events.name}, "
            f"{folder.clean_transcript.name}, and each attempt's diff and output under steps/.",
            "",
            "The run moves on, so look again before you answer:",
            f"- {plan} report {run.id}",
            f"- {plan} status {run.id} --json",
            f"- {plan} decisions",
            "To steer it:",
            f"- {plan} note TEXT --run {run.id}",
            f"- {plan} pause|resume|cancel {run.id}",
            f"- {plan} retry|skip|approve {run.id} STEP",
            "",
            "Begin with three lines on where it stands and what needs me.",
        ]
    )


def _step_line(step: StepRun) -> str:
    failure = step.attempts[-1].failure if step.attempts else ""
    why = one_line(failure or step.activity, 160)
    return f"- {step.id} [{step.label}] {step.title}" + (f": {why}" if why else "")
