"""Bring a run to rest: close its panes, write its summary, and tell the user."""

import time
from collections.abc import Callable
from dataclasses import replace

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run, RunStatus, StepState
from termdeck.core.secrets import masked
from termdeck.core.signal import SignalKind
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals, new_signal
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.journal import RunJournal
from termdeck.plans.driver.lanes import close_lanes
from termdeck.plans.masked_files import mask_hand_offs
from termdeck.plans.report.notices import ending_notice
from termdeck.plans.scheduler import is_settled
from termdeck.plans.summary import headline, retry_cure, summary
from termdeck.plans.threads import blocking

_SIGNAL_KINDS = {RunStatus.COMPLETED: SignalKind.COMPLETED, RunStatus.PAUSED: SignalKind.STALLED}


async def close_run(
    deck: Deck,
    run: Run,
    journal: RunJournal,
    context: RunContext | None,
    revived: Callable[[], bool],
) -> None:
    """The diff and summary are written first, so they exist once the run is seen to have ended."""
    await close_lanes(deck, run)
    try:
        if context:
            await blocking(journal.folder.diff.write_bytes, await context.site.close())
        status, reason = _conclusion(run)
        text = summary(replace(run, status=status, reason=reason), journal.folder)
        await blocking(journal.folder.summary.write_text, masked(text), "utf-8", "replace")
        await blocking(mask_hand_offs, journal.folder.path)
    except TermdeckError as error:
        deck.events.report(error)
    if revived():
        return
    just_ended = run.ended_at is None
    run.status, run.reason = _conclusion(run)
    run.ended_at = run.ended_at or time.time()
    await journal.save(at_rest=True)
    if just_ended:
        await journal.log_event(f"run-{run.status}", headline(run))
    if just_ended and (run.reason or run.status is RunStatus.COMPLETED):
        kind = _SIGNAL_KINDS.get(run.status, SignalKind.FAILED)
        if kind is SignalKind.COMPLETED and run.shortfall and run.done == len(run.steps):
            kind = SignalKind.FAILED
        deck.part(Signals).add(new_signal(run.name, kind, ending_notice(run)))


def _conclusion(run: Run) -> tuple[RunStatus, str]:
    if run.checked and all(step.lane is None and is_settled(step) for step in run.steps):
        return RunStatus.COMPLETED, ""
    if not run.active:
        return run.status, run.reason
    failed = [step for step in run.steps if step.state is StepState.FAILED]
    cause = "; ".join(f"{step.id}: {step.activity}" for step in failed[:3])
    return RunStatus.FAILED, f"{cause}; {retry_cure(run)}"
