"""Write a run down: in the database, in its event log and in its transcripts."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from termdeck.core.job import Job
from termdeck.core.paths import private_folder
from termdeck.core.run import Decision, Run, RunStatus, StepRun
from termdeck.core.secrets import masked
from termdeck.core.text import one_line, visible
from termdeck.deck.deck import Deck
from termdeck.deck.environment import without_named
from termdeck.deck.events import Changed
from termdeck.plans.driver.lanes import caption_lanes
from termdeck.plans.folder import RunFolder
from termdeck.plans.model import Plan
from termdeck.plans.runs import RunChanged, Runs
from termdeck.plans.threads import blocking
from termdeck.plans.workers.lane import Lane
from termdeck.store.runs import RunChange, save_run
from termdeck.transcripts.clean_text import CleanText


class RunJournal:
    def __init__(self, deck: Deck, run: Run) -> None:
        self._deck, self._run = deck, run
        self.folder = RunFolder.of(deck.paths, run.id)
        self._positions = {step.id: position for position, step in enumerate(run.steps)}
        self._unsaved_plan: Plan | None = None

    def plan_replaced(self) -> None:
        """Call this after an edit.

        Steps are stored by position, so the next save stores them all.
        """
        self._positions = {step.id: position for position, step in enumerate(self._run.steps)}
        self._unsaved_plan = self._deck.part(Runs).plan(self._run)

    def step(self, id: str) -> StepRun:
        return self._run.steps[self._positions[id]]

    async def save(
        self, *steps: StepRun, decisions: Sequence[Decision] = (), at_rest: bool = False
    ) -> None:
        """Save the run and these steps in one transaction. No server resumes one `at_rest`.

        The steps that are under way are always saved too, so that they match the run's tip.
        """
        busy = (step for step in self._run.steps if step.lane is not None)
        planned = (step for step in (*steps, *busy) if step.id in self._positions)
        placed = {self._positions[step.id]: step for step in planned}
        env = without_named(self._run.env, self._deck.settings)
        change = RunChange.of(replace(self._run, env=env), placed, open=not at_rest)
        if plan := self._unsaved_plan:
            every = {position: asdict(step) for position, step in enumerate(self._run.steps)}
            change = replace(change, steps=every, plan=plan.to_json())
        saving = self._deck.store.run(save_run, replace(change, decisions=decisions))
        caption_lanes(self._deck, steps)
        self._deck.events.emit(Changed())
        await saving
        if plan is self._unsaved_plan:
            self._unsaved_plan = None

    async def log_event(self, kind: str, text: str, step: StepRun | None = None) -> None:
        """Add to the event log, and for a step to the progress that `plan run` shows."""
        text = masked(text)
        event: dict[str, object] = {"timestamp": time.time(), "type": kind, "message": text}
        if step:
            event |= {"step": step.id, "state": step.state, "attempt": len(step.attempts)}
        event["status"] = self._run.status
        if self._run.status is RunStatus.COMPLETED:
            event["shortfall"] = masked(self._run.shortfall)
        news = one_line(f"{step.id} {text}", 400) if step else ""
        self._deck.events.emit(RunChanged(self._run, news))
        await blocking(_append, self.folder.events, json.dumps(event).encode() + b"\n")

    async def transcribe(self, lane: Lane, job: Job, heading: str, home: Path, said: str) -> None:
        """Append a job's output and its report, `said`, to the run's transcripts and to `home`."""
        heading = one_line(masked(heading))
        await blocking(self._transcribe, await lane.output(job), heading, home, said)

    def _transcribe(self, output: bytes, heading: str, home: Path, said: str) -> None:
        cleaner = CleanText()
        text = "\n".join([*cleaner.feed(output), *cleaner.finish()]).rstrip()
        parts = [f"── {heading} ──", text, "" if said in text else visible(said)]
        clean = ("\n".join(filter(None, parts)) + "\n\n").encode(errors="replace")
        _append(self.folder.raw_transcript, f"\r\n── {heading} ──\r\n".encode() + output)
        _append(self.folder.clean_transcript, clean)
        _append(home / "output.txt", clean)


def _append(path: Path, data: bytes) -> None:
    private_folder(path.parent)
    with path.open("ab") as file:
        file.write(data)
