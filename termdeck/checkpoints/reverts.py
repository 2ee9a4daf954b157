"""Revert in two steps: preview, then apply exactly that."""

import hashlib
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.checkpoints.changes import Change
from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.errors import CheckpointError, StalePreview
from termdeck.checkpoints.head import MovedHead
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.journal import RevertJournal
from termdeck.checkpoints.plan import RevertPlan
from termdeck.checkpoints.relative import relative_to
from termdeck.checkpoints.revert_process import revert_detached
from termdeck.checkpoints.snapshot import Snapshot, WhyLeftOut, save_snapshot
from termdeck.checkpoints.steps import RevertSteps
from termdeck.checkpoints.taken_back import RevertKind, taken_back
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.wanted import RevertRequest, later_turns, work_out
from termdeck.core.checkpoint import Checkpoint, CheckpointKind, Position
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import numbered_names


@dataclass(frozen=True)
class RevertPreview:
    request: RevertRequest
    steps: RevertSteps
    """The files and folders to change. It is false when there are none."""
    diff: Diff
    """The changes from the present files to what the revert leaves."""
    left_alone: Mapping[str, WhyLeftOut]
    other_sessions: Mapping[str, tuple[str, ...]]
    """For each file to be changed, the other sessions that have changed it since."""
    unclear: tuple[Change, ...]
    """What it would do to the files that may or may not be the turn's. They are not in `steps`."""
    suspects: Mapping[str, tuple[str, ...]]
    """For a file that is unclear or left alone, the other sessions that changed it, or may have."""
    unwatched: Sequence[str]
    """The folders in which the turn's commands may have changed files, with nothing to show it."""
    head: MovedHead | None
    fullest: RevertSteps
    """The steps if every unclear file were included."""
    only_marks: bool
    """This undoes a turn but has no file to put back, so it only marks the turn as undone."""

    @property
    def token(self) -> str:
        """A hash of what the revert would do, to check that the user confirmed this very one."""
        what = (self.request.checkpoint.number, self.request.undo, self.fullest)
        return hashlib.sha256(ascii(what).encode()).hexdigest()[:32]

    @property
    def overwritten(self) -> list[str]:
        return [step.path for step in self.steps.files if step.old and step.new]

    @property
    def created(self) -> list[str]:
        return [step.path for step in self.steps.files if not step.old]

    @property
    def deleted(self) -> list[str]:
        return [step.path for step in self.steps.files if not step.new]


@dataclass(frozen=True)
class Reverts:
    history: CheckpointHistory

    def preview(
        self,
        checkpoint: Checkpoint,
        *,
        files: Collection[str | Path] = (),
        undo: bool = False,
        session: str = "",
        include: Collection[str | Path] = (),
    ) -> RevertPreview:
        """What it takes to go back to `checkpoint`, or with `undo` to take back that alone.

        What is undone is the turn that ended there, or the revert that followed.
        `files` narrows it to those files and folders, absolute or relative to the root.
        `session` is the one that asks: its own open turn does not hold the revert up.
        `include` names unclear files to take back too, as does naming one in `files`.
        """
        if undo and not checkpoint.can_be_undone:
            raise CheckpointError(
                f"checkpoint {checkpoint.number} is not the end of a turn; revert to it instead"
            )
        history = self.history
        chosen = frozenset(relative_to(history.root, file) for file in files)
        included = chosen.union(relative_to(history.root, file) for file in include)
        request = RevertRequest(checkpoint, undo, chosen, session, included)
        Turns(history).close_abandoned()
        with history.locked() as lock:
            present = history.snapshot(lock)
            outline = work_out(history, request, present)
        plan, fullest = outline.plan, outline.fullest
        planned = {change.path for change in plan.changes}
        holds = request.undoes_turn and checkpoint.number not in taken_back(history.checkpoints())
        return RevertPreview(
            request,
            plan.steps,
            Diff(history.objects, fullest.changes, present.id),
            plan.left_alone,
            self._others(request, plan),
            unclear=tuple(change for change in fullest.changes if change.path not in planned),
            suspects=outline.suspects,
            unwatched=outline.unwatched,
            head=outline.head,
            fullest=fullest.steps,
            only_marks=holds and not (plan.steps or request.files),
        )

    def apply(
        self, preview: RevertPreview, *, position: Position | None = None
    ) -> Checkpoint | None:
        """Returns the `before-revert-<time>` checkpoint, or None if there was nothing to do.

        With a `position` there is always one, since the conversation is about to go back.
        Raises AgentWorking during a turn, and StalePreview if the revert would no longer do
        exactly what the preview said.
        """
        history, request, turns = self.history, preview.request, Turns(self.history)
        with history.locked() as lock:
            turns.check_idle(request.session)
            present = history.snapshot(lock)
            steps = work_out(history, request, present).plan.steps
            if steps != preview.steps:
                raise StalePreview("files have changed since the preview; run the revert again")
            if not steps and position is None and not preview.only_marks:
                return None
            safety = self._take_safety(preview, present, position)
            if steps:
                staging = f".termdeck-revert-{secrets.token_hex(4)}"
                try:
                    revert_detached(RevertJournal(history.objects, staging, steps), lock)
                except CheckpointError:
                    label = RevertKind.FAILURE.label(request.checkpoint.number)
                    history.records.relabel([safety.number], label)
                    raise
            with suppress(TermdeckError):  # The revert is made, whatever this scan meets.
                turns.refresh_idle(history.snapshot(lock))
            return safety

    def _others(self, request: RevertRequest, plan: RevertPlan) -> dict[str, tuple[str, ...]]:
        own = request.session or request.checkpoint.session
        return {
            path: tuple(sessions)
            for path, turns in later_turns(self.history, request.checkpoint, plan.changes).items()
            if (sessions := sorted({turn.session for turn in turns} - {own}))
        }

    def _take_safety(
        self, preview: RevertPreview, present: Snapshot, position: Position | None
    ) -> Checkpoint:
        history, request = self.history, preview.request
        if preview.created:
            # These are known not to exist, ignored or not, so reverting the revert removes them.
            forced = sorted({*present.manifest.forced, *preview.created})
            tree = history.objects.git().line("rev-parse", present.tree)
            present = save_snapshot(history.objects, tree, replace(present.manifest, forced=forced))
        stem = time.strftime("before-revert-%Y%m%d-%H%M%S")
        draft = Checkpoint(
            0,
            CheckpointKind.BEFORE_REVERT,
            present.id,
            time.time(),
            name=next(
                name for name in numbered_names(stem) if not history.records.checkpoints(name=name)
            ),
            label=request.kind.label(request.checkpoint.number),
            session=request.session,
            position=position,
        )
        paths = (step.path for step in preview.steps.files + preview.steps.folders)
        safety = history.records.add(history.after_latest(draft, present), paths)
        history.records.flush()
        return safety
