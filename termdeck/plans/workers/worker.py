"""Start a worker, or adopt the one that the last server started, and see it to its end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.decoding import NotText
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Ending, Job, Outcome, Trouble
from termdeck.core.session import EndReason
from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.deck.session import Ended
from termdeck.plans.workers.assignment import Assignment, prepare
from termdeck.plans.workers.handoff import Handoff, decisions_in
from termdeck.plans.workers.interactive import ScreenReporting
from termdeck.plans.workers.lane import Lane, Save
from termdeck.plans.workers.meter import SpendMeter
from termdeck.plans.workers.reporting import FileReporting, JsonReporting
from termdeck.plans.workers.requests import WorkerRequests
from termdeck.plans.workers.watchdog import Watchdog
from termdeck.transcripts.clean_text import CleanText

Parked = Callable[[Signal | None], Awaitable[None]]

LOOK_SECONDS = 0.25
_NOT_RUNNABLE = (126, 127)
_DENIALS_KEPT = 50
_PROBLEM_LIMIT = 8000
_TAIL_BYTES = 64 << 10


async def run_worker(
    lane: Lane, assignment: Assignment, prompt: str, job: Job, save: Save, parked: Parked | None
) -> Outcome:
    """`parked` is called with a request that waits for the user, and with None afterwards."""
    if not lane.holds(job, assignment.name):
        try:
            program = await asyncio.to_thread(prepare, assignment, prompt)
        except TermdeckError as error:
            return Outcome(Ending.CRASHED, problem=str(error), trouble=Trouble.MISSING)
        await lane.start(job, assignment.name, program, save)
    await lane.session.restored.wait()
    reporting = _reporting(lane, assignment)
    requests = WorkerRequests(lane.deck, lane.session, assignment.access, assignment.park)
    watchdog = Watchdog(lane.session, assignment.limits, job.started_at, reporting.written)
    objection = await _supervise(lane, reporting, requests, watchdog, parked)
    # Read the screen now: an agent draws on the alternate one, which goes when it exits.
    screen = "\n".join(filter(None, lane.session.terminal.text_rows()))
    await lane.stop(EndReason.TIMED_OUT if objection else EndReason.EXITED)
    await reporting.conclude(lane.session.record.exit_code)
    outcome = await _outcome(lane, job, reporting, objection, screen)
    result = reporting.result
    denied = [one_line(one, 400) for one in [*result.denied, *requests.denied][:_DENIALS_KEPT]]
    outcome.problem = outcome.problem[:_PROBLEM_LIMIT]
    outcome.tokens, outcome.cost_usd = result.tokens, result.cost_usd
    outcome.conversation, outcome.denied = result.conversation, denied
    outcome.decisions = decisions_in(await _decision_log(lane, assignment.handoff), outcome.report)
    return outcome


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
        meter = SpendMeter(lane, assignment.worker.log_format, assignment.env)
        return JsonReporting(assignment.handoff, assignment.worker, meter)
    return ScreenReporting(assignment.handoff, lane)


async def _supervise(
    lane: Lane,
    reporting: FileReporting,
    requests: WorkerRequests,
    watchdog: Watchdog,
    parked: Parked | None,
) -> str:
    """Wait until the worker has ended or finished. Returns why it must be stopped, or ""."""
    finished_at: float | None = None
    waiting: Signal | None = None
    while not await ends_within(lane, LOOK_SECONDS):
        if await reporting.look(len(requests.denied)) and lane.session.guarded:
            finished_at = finished_at or time.monotonic()
            if time.monotonic() - finished_at >= reporting.grace_seconds:
                break
            continue
        finished_at = None
        objection = await requests.settle(reporting.starting)
        if requests.parked is not waiting and parked:
            waiting = requests.parked
            await parked(waiting)
        if objection := objection or await watchdog.objection(excused=bool(requests.parked)):
            return objection
    return ""


async def ends_within(lane: Lane, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await lane.deck.events.until(lambda: lane.ended, Ended)
    return lane.ended


async def last_lines(lane: Lane, job: Job, count: int) -> str:
    text = CleanText()
    lines = [*text.feed((await lane.output(job))[-_TAIL_BYTES:]), *text.finish()]
    return "\n".join(line[:500] for line in [line for line in lines if line.strip()][-count:])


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
    if error and record.exit_code not in _NOT_RUNNABLE:
        return Outcome(Ending.CRASHED, problem=error, trouble=trouble_in(error))
    said = error or await last_lines(lane, job, 10)
    trouble = trouble_in("\n".join(said.splitlines()[-3:]))
    if objection or record.end_reason is EndReason.TIMED_OUT:
        said = screen[-2000:] if lane.session.is_agent else said
        problem = f"{objection or 'the watchdog ended it'}\n{said}".strip()
        # An agent may retry a rate limit by itself until its time is up.
        limited = trouble if trouble is Trouble.LIMIT else None
        return Outcome(Ending.TIMED_OUT, problem=problem, trouble=limited)
    if record.end_reason is not EndReason.FAILED:
        return Outcome(Ending.NO_REPORT, problem=f"it ended without a report\n{said}".strip())
    if record.exit_code in _NOT_RUNNABLE:
        complaint = said.rpartition("\n")[2]
        problem = f"its program cannot be run ({complaint}); install it, or give its full path"
        return Outcome(Ending.CRASHED, problem=problem, trouble=Trouble.MISSING)
    problem = f"it exited with {record.exit_code}\n{said}".strip()
    return Outcome(Ending.CRASHED, problem=problem, trouble=trouble)
