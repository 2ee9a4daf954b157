"""Put a run's `[approval]` gates in the inbox."""

from collections.abc import Callable, Collection
from functools import partial

from termdeck.core.answer import Answer
from termdeck.core.run import Run, StepRun, StepState
from termdeck.core.signal import Signal, SignalKind
from termdeck.deck.deck import Deck
from termdeck.inbox.signals import Signals, new_signal
from termdeck.plans.driver.journal import RunJournal
from termdeck.plans.driver.roles import checks_for
from termdeck.plans.model import Plan
from termdeck.plans.runs import Runs


class Gates:
    def __init__(self, deck: Deck, run: Run, journal: RunJournal, wake: Callable[[], None]) -> None:
        self._run, self._runs, self._journal, self._wake = run, deck.part(Runs), journal, wake
        self._signals = deck.part(Signals)
        self._origin = f"gate:{run.id}:"

    @property
    def _plan(self) -> Plan:
        return self._runs.plan(self._run)

    async def hold(self, ids: Collection[str]) -> None:
        """Make the inbox hold the gates of exactly these steps."""
        await self._signals.loaded
        posted = self._pending_gates()
        for id, signal in posted.items():
            if id not in ids and signal.id not in self._signals.deciding:
                self._signals.resolve(signal)
        for step in map(self._journal.step, ids):
            if step.approved or step.state not in (StepState.SUBMITTED, StepState.INPUT_REQUIRED):
                continue  # It was decided while an earlier one was being raised.
            deliver = partial(self._deliver, step)
            asked = f"Start step {step.id}: {self._plan.by_id[step.id].title}"
            signal = new_signal(self._run.name, SignalKind.APPROVAL, asked)
            signal.detail, signal.complete = self._detail(step), True
            if step.id in posted and posted[step.id].pending:
                self._signals.reattach(posted[step.id], deliver, signal)
            else:
                self._signals.add(signal, deliver, self._origin + step.id)
            if step.state is not StepState.INPUT_REQUIRED:
                step.state, step.activity = StepState.INPUT_REQUIRED, "waits for your approval"
                await self._journal.save(step)
                cure = f"`termdeck plan approve {self._run.id} {step.id}`"
                await self._journal.log_event("gate-waiting", f"{step.activity}: {cure}", step)

    async def open(self, step: StepRun) -> None:
        """Approve a step by a command. The run need not have reached it yet."""
        await self._signals.loaded
        if signal := self._pending_gates().get(step.id):
            self._signals.resolve(signal, "approved", "user")
        await self._deliver(step, Answer("approve"))

    def _detail(self, step: StepRun) -> str:
        """The step's text and checks, since its title alone may not say what is approved."""
        run, planned = self._run, self._plan.by_id[step.id]
        checks = (f"Check: {check}" for check in checks_for(planned, self._plan, run.options))
        parts = (f"A gate in run {run.id}: {run.title}", planned.detail, "\n".join(checks))
        return "\n\n".join(filter(None, parts))

    def _pending_gates(self) -> dict[str, Signal]:
        origins = ((self._signals.origin(one), one) for one in self._signals.pending())
        return {
            origin.removeprefix(self._origin): signal
            for origin, signal in origins
            if origin.startswith(self._origin)
        }

    async def _deliver(self, step: StepRun, answer: Answer) -> None:
        step.approved = answer.decision != "deny"
        step.state = StepState.SUBMITTED if step.approved else StepState.FAILED
        step.activity = "approved" if step.approved else "its approval was denied"
        await self._journal.save(step)
        await self._journal.log_event("gate-decided", step.activity, step)
        self._wake()
