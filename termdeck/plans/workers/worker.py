"""Start a worker, or adopt the one that the last server started, and see it to its end."""

import asyncio
import re
import time

from termdeck.agents.headless.resets import reset_in
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.decoding import NotText
from termdeck.core.errors import TermdeckError
from termdeck.core.job import Ending, Job, Outcome, Trouble
from termdeck.core.session import EndReason
from termdeck.core.shell import NOT_RUNNABLE
from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.plans.workers.assignment import Assignment, prepare
from termdeck.plans.workers.blocked import blocked_commands
from termdeck.plans.workers.handoff import Handoff, decisions_in
from termdeck.plans.workers.interactive import ScreenReporting
from termdeck.plans.workers.lane import LOOK_SECONDS, Lane, Save
from termdeck.plans.workers.meter import SpendMeter
from termdeck.plans.workers.overseer import Overseer
from termdeck.plans.workers.reporting import FileReporting, JsonReporting
from termdeck.plans.workers.requests import WorkerRequests
from termdeck.plans.workers.watchdog import Watchdog

_DENIALS_KEPT = 50
_PROBLEM_LIMIT = 8000
_RETRY_LINE = re.compile(r"^.*\b(?:retrying|reconnecting)\b.*$", re.IGNORECASE | re.MULTILINE)


async def run_worker(
    lane: Lane, assignment: Assignment, prompt: str, job: Job, save: Save, overseer: Overseer
) -> Outcome:
    if not lane.holds(job, assignment.name):
        try:
            program = await asyncio.to_thread(prepare, assignment, prompt)
        except TermdeckError as error:
            return Outcome(Ending.CRASHED, problem=str(error), trouble=Trouble.MISSING)
        await lane.start(job, assignment.name, program, save)
    await lane.session.restored.wait()
    reporting = _reporting(lane, assignment)
    requests, meter = WorkerRequests(lane, assignment), SpendMeter(lane, assignment, overseer)
    watchdog = Watchdog(lane, assignment.limits, job.started_at, reporting.written)
    objection = await _supervise(lane, reporting, requests, watchdog, meter, overseer)
    # Read the screen now: an agent draws on the alternate one, which goes when it exits.
    screen = "\n".join(filter(None, lane.session.terminal.text_rows()))
    await lane.stop(EndReason.TIMED_OUT if objection else EndReason.EXITED)
    await reporting.conclude(lane.session.record.exit_code)
    outcome = await _outcome(lane, job, reporting, objection, screen)
    result = reporting.result
    await meter.count(result, ended=True)
    if requests.untrusted:
        outcome = Outcome(Ending.CANCELLED, problem=objection, trouble=Trouble.UNTRUSTED)
    # The agent may have stopped by itself, at the budget that it was given.
    elif outcome.ending is not Ending.REPORTED and (cap := await meter.cap_reached()):
        outcome = Outcome(Ending.CANCELLED, problem=cap, trouble=Trouble.CAP)
    elif outcome.trouble is Trouble.LIMIT:
        zone = assignment.env.get("TZ", "UTC" if assignment.container else "")
        said = f"{outcome.problem}\n{screen[-2000:] if lane.session.is_agent else ''}"
        outcome.resets_at = result.resets_at or reset_in(said, time.time(), zone)
    worker, access = assignment.worker, assignment.access
    if meter.log_home is not None and not (isinstance(worker, str) or access.any_command):
        result.denied += await blocked_commands(worker, result.conversation, meter.log_home)
    denied = dict.fromkeys(map(_kept_denial, [*result.denied, *requests.denied]))
    outcome.add(meter.total)
    outcome.problem = outcome.problem[:_PROBLEM_LIMIT]
    outcome.conversation, outcome.denied = result.conversation, [*denied][:_DENIALS_KEPT]
    outcome.decisions = decisions_in(await _decision_log(lane, assignment.handoff), outcome.report)
    return outcome


def _kept_denial(what: str) -> str:
    """A command that had to be shortened loses its `$`, since allowing that text would not help."""
    kept = one_line(what, 400)
    return kept if kept == what else kept.removeprefix("$ ")


async def _decision_log(lane: Lane, handoff: Handoff) -> str:
    """A log that cannot be read is shown to the user as an error, and does not fail the step."""
    try:
        return await asyncio.to_thread(handoff.logged_decisions)
    except NotText as error:
        lane.deck.events.report(error)
        return ""


def _reporting(lane: Lane, assignment: Assignment) -> FileReporting:
    if isinstance(assignment.worker, str):
        return FileReporting(assignment.handoff)
    if assignment.access.headless:
        return JsonReporting(assignment.handoff, assignment.worker)
    return ScreenReporting(assignment.handoff, lane)


async def _supervise(
    lane: Lane,
    reporting: FileReporting,
    requests: WorkerRequests,
    watchdog: Watchdog,
    meter: SpendMeter,
    overseer: Overseer,
) -> str:
    """Wait until the worker has ended or finished. Returns why it must be stopped, or ""."""
    finished_at: float | None = None
    waiting: Signal | None = None
    retrying = ""
    while not await lane.ends_within(LOOK_SECONDS):
        if await reporting.look(len(requests.denied)) and lane.session.guarded:
            finished_at = finished_at or time.monotonic()
            if time.monotonic() - finished_at >= reporting.grace_seconds:
                break
            continue
        finished_at = None
        await meter.count(reporting.result)
        if lane.session.guarded and (cap := await meter.cap_reached()):
            return cap
        if reporting.result.retrying != retrying:
            await overseer.retrying(retrying := reporting.result.retrying)
        objection = await requests.settle(reporting.starting)
        if requests.parked is not waiting:
            await overseer.parked(waiting := requests.parked)
        if objection := objection or await watchdog.objection(excused=bool(requests.parked)):
            return objection
    return ""


async def _outcome(
    lane: Lane, job: Job, reporting: FileReporting, objection: str, screen: str
) -> Outcome:
    record = lane.session.record
    if reporting.report is not None:
        return Outcome(Ending.REPORTED, reporting.report)
    if lane.interrupted:
        cause = "its terminal was lost" if record.exit_code is None else "it was ended by hand"
        return Outcome(Ending.CANCELLED, problem=cause, trouble=Trouble.INTERRUPTED)
    error = record.failure or reporting.result.error
    if error and record.exit_code not in NOT_RUNNABLE:
        return Outcome(Ending.CRASHED, problem=error, trouble=trouble_in(error))
    said = error or await lane.last_lines(job, 10)
    trouble = trouble_in("\n".join(said.splitlines()[-3:]), own_error=False)
    if objection or record.end_reason is EndReason.TIMED_OUT:
        said = screen[-2000:] if lane.session.is_agent else said
        problem = f"{objection or 'the watchdog ended it'}\n{said}".strip()
        # An agent may retry a request by itself until its time is up.
        if lane.session.is_agent and (retries := _RETRY_LINE.findall(screen)):
            problem, trouble = f"{problem}\n{retries[-1].strip()}", trouble_in(retries[-1])
        passing = trouble in (Trouble.LIMIT, Trouble.OUTAGE, Trouble.CREDIT)
        return Outcome(Ending.TIMED_OUT, problem=problem, trouble=trouble if passing else None)
    if record.end_reason is not EndReason.FAILED:
        return Outcome(Ending.NO_REPORT, problem=f"it stopped as if it were done\n{said}".strip())
    if record.exit_code in NOT_RUNNABLE:
        complaint = said.rpartition("\n")[2]
        problem = f"its program cannot be run ({complaint}); install it, or give its full path"
        return Outcome(Ending.CRASHED, problem=problem, trouble=Trouble.MISSING)
    problem = f"it exited with {record.exit_code}\n{said}".strip()
    return Outcome(Ending.CRASHED, problem=problem, trouble=trouble)
