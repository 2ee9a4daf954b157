"""The second level: one run's steps, and the evidence for the selected one."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from termdeck.core.clock import clock_text
from termdeck.core.run import Run, RunStatus, StepRun, StepState
from termdeck.core.text import age, one_line, plural
from termdeck.plans.folder import RunFolder
from termdeck.plans.report.doubts import doubts_of
from termdeck.plans.runs import Runs
from termdeck.plans.summary import retry_cure
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.paths import abbreviated
from termdeck.ui.text.spans import Line, clip, wrap
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.dialog import Ask, confirm_action
from termdeck.ui.views.files.actions import edit
from termdeck.ui.views.page import Page, title_bar
from termdeck.ui.views.plans import badges
from termdeck.ui.views.plans.actions import run_actions
from termdeck.ui.views.plans.evidence import evidence_lines
from termdeck.ui.views.plans.listing import PlanListView
from termdeck.ui.views.plans.patches import show_patch
from termdeck.ui.views.plans.steering import steering, steering_with_options
from termdeck.ui.views.plans.tree import most_pressing, tree_rows
from termdeck.ui.views.plans.worker import WorkerView
from termdeck.ui.widgets.preview import ItemPreview, Previewed


class RunView(PlanListView):
    modes = ("run", "preview", "list")
    has_wide_heading = True

    def __init__(self, client: Client, run: Run, step: str = "") -> None:
        super().__init__(client)
        self._run, self._plan = run, client.deck.part(Runs).plan(run)
        self._folder = RunFolder.of(client.deck.paths, run.id)
        self.show(tree_rows(run, self._plan, self._step_actions, False), step or most_pressing(run))
        self._following = not step
        """Until the user does something here, the selection is on the step that matters most."""
        self._most_heading_lines = 1
        self._edited = False
        self.preview = ItemPreview(self, self.previewed)

    @property
    def _step(self) -> StepRun:
        """A repair may have taken the chosen one out of the plan since the last frame."""
        chosen = (step for step in self._run.steps if self.row and step.id == self.row.key)
        return next(chosen, self._run.steps[0])

    # --- Drawing ---

    def compose(self, width: int, height: int) -> urwid.Widget:
        if (runs := self.client.deck.part(Runs)).get(self._run.id):
            self._plan = runs.plan(self._run)
        wide = width >= self.side_by_side_from
        self.relist(tree_rows(self._run, self._plan, self._step_actions, wide))
        if self._following and (pressing := most_pressing(self._run)) != self._step.id:
            self.show(self.rows, pressing)
        if self._run.active:
            self.client.tick(1)
        self._most_heading_lines = max(1, height // 3)
        return super().compose(width, height)

    def previewed(self) -> Previewed:
        return Previewed(self._step.id, [], self._evidence)

    def heading(self, width: int) -> list[Line]:
        run, badge = self._run, badges.run_badge(self._run)
        state = [(badge.role, f" {badge.shape} {badge.word}"), ("text", f" {badges.progress(run)}")]
        bar = title_bar([("muted", "Runs › "), ("heading", run.title)], state, width)
        doubtful, doubts = badges.unverified(run), len(doubts_of(run))
        until = run.options.until if run.active else 0
        facts = [
            ("warning", f"{doubtful} unverified" if doubtful else ""),
            ("warning", f"{plural(doubts, 'doubt')} in the report" if doubts > doubtful else ""),
            ("warning", badges.waiting(run)),
            ("text", f"starts no attempt after {clock_text(until, time.time())}" if until else ""),
            ("ok", f"merged into {one_line(run.merged_into)}" if run.merged_into else ""),
            ("text", badges.spend(run)),
            ("muted", age((run.ended_at or time.time()) - run.created_at)),
            ("muted", one_line(run.branch or abbreviated(run.folder, self.client.context.env))),
        ]
        told = [span for fact in facts if fact[1] for span in (("muted", " · "), fact)]
        lines = [[*badges.progress_bar(run, min(20, width // 6)), ("text", "  "), *told[1:]]]
        if run.reason:
            reason = run.reason.removesuffix(f"; {retry_cure(run)}")  # A key retries here.
            lines += islice(wrap([(badge.role, one_line(reason, 600))], width - 2), 3)
        if run.notes:
            earlier = f" (+{len(run.notes) - 1})" if len(run.notes) > 1 else ""
            lines.append([("accent", f"Note{earlier} "), ("text", one_line(run.notes[-1]))])
        heading = [bar, *([("text", " "), *clip(line, width - 2)] for line in lines), []]
        return heading[: self._most_heading_lines]

    def _evidence(self, width: int) -> Iterator[Line]:
        return evidence_lines(self._run, self._plan, self._step, width)

    # --- Input ---

    def press(self, key: Key) -> None:
        self._following = False
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        return super().handler(action) or self._whole().get(action)

    def _whole(self) -> dict[str, Handler]:
        run, client = self._run, self.client
        actions = run_actions(client, run, self.close)
        if run.status is not RunStatus.COMPLETED:
            actions["note"] = lambda: client.open(Ask(client, "Tell every coming step", self._note))
        if run.notes:
            actions["clear-notes"] = steering(client, run, "note", clear=True)
        if self._edited:
            actions.setdefault("resume", steering(client, run, "resume"))
        if run.plan_file and not client.context.read_only:
            actions["edit"] = lambda: client.spawn(self._edit_plan())
        if run.plan_file or run.status is not RunStatus.COMPLETED:
            actions["options"] = steering_with_options(client, run, "resume")
        if run.branch:
            actions["copy"] = partial(client.copy, run.branch)
        if not run.active:
            actions["run-diff"] = lambda: client.spawn(
                show_patch(
                    client, run, run.title, self._folder.diff, "This run has changed nothing."
                )
            )
        return actions

    def _step_actions(self, step: StepRun) -> dict[str, Handler]:
        client, run = self.client, self._run

        def command(name: str) -> Handler:
            return steering(client, run, name, step=step.id)

        actions: dict[str, Handler] = {}
        if step.attempts:
            actions["open"] = lambda: client.open(WorkerView(client, run, step))
        if any(attempt.evidence for attempt in step.attempts):
            actions["diff"] = partial(self._show_diff, step)
        if step.label in ("skipped", "unverified", StepState.FAILED, StepState.CANCELED):
            actions["retry"] = command("retry")
            actions["options"] = steering_with_options(client, run, "retry", step.id)
        if not (step.skipped or step.state is StepState.COMPLETED):
            question = f"Go on without “{step.title}”? What waits for it will run."
            actions["skip"] = confirm_action(client, "Skip the step", question, command("skip"))
        if step.state is StepState.INPUT_REQUIRED:
            if self._plan.by_id[step.id].gate and not step.approved:
                question = f"Start “{step.title}”?"
                actions["approve"] = confirm_action(client, "Approve", question, command("approve"))
            else:
                actions["approve"] = partial(client.actions["inbox"], client)
        return actions

    def _note(self, text: str) -> None:
        if text.strip():
            steering(self.client, self._run, "note", text=text)()

    async def _edit_plan(self) -> None:
        await edit(self.client, Path(self._run.plan_file))
        self._edited = True
        self.client.say(f"{key_of(self.client.keymap, 'run', 'resume')} goes on with your edits")

    def _show_diff(self, step: StepRun) -> None:
        attempt = next(one for one in reversed(step.attempts) if one.evidence)
        path = self._folder.patch(step, attempt)
        title = f"{step.title} · attempt {attempt.number}"
        self.client.spawn(
            show_patch(self.client, self._run, title, path, "This attempt changed nothing.")
        )

    def mouse(self, event: Mouse) -> None:
        self._following &= event.action not in ("press", "scroll")
        super().mouse(event)

    def on_evidence(self) -> None:
        run, plan, step = self._run, self._plan, self._step
        title = f"{step.id} · evidence"
        self.client.open(Page(self.client, title, lambda w: [*evidence_lines(run, plan, step, w)]))

    def on_lead(self) -> None:
        async def talk() -> None:
            self.client.show_session(await self.client.call("plan lead", run=self._run.id))

        self.client.spawn(talk())
