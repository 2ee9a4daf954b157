"""Drive an agent's own screen: submit the prompt, keep it going, and wait for its report."""

import asyncio
import time

from termdeck.config.sections.plans import PlanSettings
from termdeck.core.session import State
from termdeck.deck.summaries import Summaries
from termdeck.plans.workers.handoff import BEGIN, END, Handoff, report_in
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.reporting import FileReporting
from termdeck.prompts.keyboard import paste, press
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.watch.watches import Watches

_REMINDER = "A reminder: stay on the step you were given, and write your report once it is done."
_NUDGE = (
    "There is no report yet, and nobody is here to answer or approve. Finish the step with what "
    "you may do, then write your report to {output}, between the lines {begin} and {end}."
)
_CLOSING_SECONDS = 0.5
_START_SECONDS = 180
_COUNT_SECONDS = 2.0


class ScreenReporting(FileReporting):
    grace_seconds = 0.0

    def __init__(self, handoff: Handoff, lane: Lane) -> None:
        super().__init__(handoff)
        self._deck, self._session = lane.deck, lane.session
        self._queue = lane.deck.part(PromptQueue)
        self._began_at = self._reminded_at = time.monotonic()
        self._reported_at: float | None = None
        self._tokens, self._counted_at = 0, 0.0
        self.starting = all(one.status is PromptStatus.QUEUED for one in self._prompts())

    def written(self) -> int:
        """Subagents may work with nothing new on the screen, but they spend tokens."""
        return self._tokens

    async def look(self, denials: int) -> bool:
        session = self._session
        if not session.guarded:
            return False
        if time.monotonic() - self._counted_at > _COUNT_SECONDS:
            summary = await self._deck.part(Summaries).of(session)
            self._tokens, self._counted_at = (
                summary.usage.tokens if summary else 0,
                time.monotonic(),
            )
        if await super().look(denials):
            if await self._has_subagents():
                return False  # Ending it now would leave their changes half made.
            # Give it a moment to finish its reply, so that its log is complete.
            self._reported_at = self._reported_at or time.monotonic()
            late = time.monotonic() - self._reported_at > _CLOSING_SECONDS
            return late or session.state is not State.WORKING
        if not (prompts := self._prompts()):
            self._submit(await asyncio.to_thread(self.handoff.prompt.read_text, "utf-8"))
            return False
        last = prompts[-1]
        self.starting = prompts[0].status is PromptStatus.QUEUED
        if self.starting and time.monotonic() - self._began_at > _START_SECONDS:
            screen = "\n".join(filter(None, session.terminal.text_rows()))
            self.result.error = f"it never became ready for its prompt\n{screen[-2000:]}"
            return True
        if last.status is PromptStatus.FAILED:
            self.result.error = f"its prompt was not submitted: {last.problem}"
            return True
        if last.status is PromptStatus.FINISHED:
            return self._turn_ended(last, nudges=len(prompts) - 1, denials=denials)
        self._remind()
        return False

    async def conclude(self, exit_code: int | None) -> None:
        session = self._session
        replied = self.report
        await super().conclude(exit_code)
        self.report = self.report or replied
        if self.report is None and not session.guarded and exit_code == 0:
            self.report = "The user took over, and finished the step by hand."
        for prompt in self._queue.waiting(session.id):
            self._queue.mark(prompt, PromptStatus.REMOVED)
        self.result.conversation = session.record.conversation or ""

    async def _has_subagents(self) -> bool:
        if self._session.state not in (State.WORKING, State.BLOCKED):
            return False
        summary = await self._deck.part(Summaries).of(self._session)
        return bool(summary and summary.subagents_running)

    def _prompts(self) -> list[QueuedPrompt]:
        given = self._queue.having(self._session.id, *PromptStatus)
        return [one for one in given if one.key == self._key]

    @property
    def _key(self) -> str:
        return f"{self.handoff.nonce}/{self._session.record.launches}"

    def _submit(self, text: str) -> None:
        self._queue.add(self._session.id, text, self._key)

    def _turn_ended(self, prompt: QueuedPrompt, nudges: int, denials: int) -> bool:
        """Whether the worker is finished. It is nudged once, and once more for each denial."""
        if self._session.state is State.WORKING:
            return False
        if self._session.state is State.ERROR:
            watch = self._deck.part(Watches).of(self._session.id)
            self.result.error = (watch and watch.verdict.message) or prompt.problem
            return True
        if self._session.profile.log_format:
            self.report = report_in(prompt.reply)
        if self.report is not None or nudges > denials:
            return True
        self._submit(_NUDGE.format(output=self.handoff.output, begin=BEGIN, end=END))
        return False

    def _remind(self) -> None:
        """Type the reminder during the turn. The queue would hold it until the turn had ended."""
        session, now = self._session, time.monotonic()
        if not 0 < self._deck.settings[PlanSettings].reminder_seconds < now - self._reminded_at:
            return
        watch = self._deck.part(Watches).of(session.id)
        verdict = watch.judge() if watch else None
        if (
            verdict
            and verdict.state is State.WORKING
            and verdict.draft == ""
            and not verdict.dialog
        ):
            self._reminded_at = now
            paste(self._deck, session, _REMINDER)
            press(self._deck, session, ["enter"])
