"""Revert in two steps: preview, then apply exactly that."""

import hashlib
import secrets
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from termdeck.checkpoints.changes import Change, compare
from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.errors import CheckpointError, StalePreview, UndoConflict
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.journal import RevertJournal
from termdeck.checkpoints.plan import RevertPlan, WantedChanges, folder_changes, make_plan
from termdeck.checkpoints.relative import relative_to, within
from termdeck.checkpoints.revert_process import revert_detached
from termdeck.checkpoints.snapshot import Snapshot, WhyLeftOut, entries, save_snapshot
from termdeck.checkpoints.steps import RevertSteps
from termdeck.checkpoints.taken_back import RevertKind, taken_back
from termdeck.checkpoints.turns import Turns
from termdeck.checkpoints.undo import carry_forward
from termdeck.core.checkpoint import Checkpoint, CheckpointKind, Position
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line


@dataclass(frozen=True)
class RevertRequest:
    checkpoint: Checkpoint
    undo: bool
    files: frozenset[str]
    session: str

    @property
    def undoes_turn(self) -> bool:
        return self.undo and self.checkpoint.kind is CheckpointKind.AFTER_TURN

    @property
    def kind(self) -> RevertKind:
        return (
            RevertKind.RESTORE
            if self.files
            else RevertKind.UNDO
            if self.undo
            else RevertKind.REVERT
        )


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

    @property
    def token(self) -> str:
        """A hash of what the revert would do, to check that the user confirmed this very one."""
        what = (self.request.checkpoint.number, self.request.undo, self.steps)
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
    ) -> RevertPreview:
        """What it takes to go back to `checkpoint`, or with `undo` to take back that alone.

        What is undone is the turn that ended there, or the revert that followed.
        `files` narrows it to those files and folders, absolute or relative to the root.
        `session` is the one that asks: its own open turn does not hold the revert up.
        """
        if undo and not checkpoint.can_be_undone:
            raise CheckpointError(
                f"checkpoint {checkpoint.number} is not the end of a turn; revert to it instead"
            )
        history = self.history
        chosen = frozenset(relative_to(history.root, file) for file in files)
        request = RevertRequest(checkpoint, undo, chosen, session)
        Turns(history).close_abandoned()
        with history.locked() as lock:
            present = history.snapshot(lock)
            plan = self._plan(request, present)
        diff = Diff(history.objects, plan.changes, present.id)
        return RevertPreview(
            request, plan.steps, diff, plan.left_alone, self._others(request, plan)
        )

    def apply(
        self, preview: RevertPreview, *, position: Position | None = None
    ) -> Checkpoint | None:
        """Returns the `before-revert-<time>` checkpoint, or None if there was nothing to do.

        With a `position` there is always one, since the conversation is about to go back.
        Raises AgentWorking during a turn (`Turns.wait_until_idle` waits for its end), and
        StalePreview if the revert would no longer do exactly what the preview said.
        """
        history, request, turns = self.history, preview.request, Turns(self.history)
        with history.locked() as lock:
            turns.wait_until_idle(0, request.session)
            present = history.snapshot(lock)
            steps = self._plan(request, present).steps
            if steps != preview.steps:
                raise StalePreview("files have changed since the preview; run the revert again")
            if not steps and position is None:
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

    def _plan(self, request: RevertRequest, present: Snapshot) -> RevertPlan:
        history, objects, checkpoint = self.history, self.history.objects, request.checkpoint
        source, target = present, history.load(checkpoint.snapshot)
        if request.undoes_turn:
            source, target = target, history.load(history.resolve(checkpoint.base or 0).snapshot)
        folders = folder_changes(objects, source.manifest, target.manifest)
        wanted = WantedChanges(compare(objects, source, target), folders, target.manifest)
        if request.undo and not request.undoes_turn:
            wanted = wanted.exactly(set(history.records.changed_paths(checkpoint.number)))
        if request.files:
            wanted = wanted.only(request.files)
            self._check_known(request.files, wanted, target)
        if request.undoes_turn:
            wanted = carry_forward(objects, wanted, source, present)
        elif request.undo and (built_on := self._later_turns(checkpoint, wanted.changes)):
            raise UndoConflict(sorted(built_on))
        plan = make_plan(history.root, present.manifest, wanted)
        if request.undo:
            if blocked := [
                path for path, why in plan.left_alone.items() if why is WhyLeftOut.BLOCKED
            ]:
                raise UndoConflict(blocked)
            return plan
        uncovered = target.manifest.uncovered | present.manifest.uncovered
        left_alone = {
            path: WhyLeftOut(why)
            for path, why in uncovered.items()
            if within(path, request.files or {""})
        }
        return replace(plan, left_alone=dict(sorted({**left_alone, **plan.left_alone}.items())))

    def _check_known(
        self, chosen: Collection[str], wanted: WantedChanges, target: Snapshot
    ) -> None:
        manifest = target.manifest
        held = entries(self.history.objects, target.tree, manifest, chosen)
        changed = (change.path for change in wanted.changes)
        known = {"", *held, *changed, *wanted.folders, *manifest.folders, *manifest.uncovered}
        for path in sorted(set(chosen) - known):
            raise CheckpointError(
                f"that checkpoint has no copy of {one_line(path)}; "
                "check the name, and whether the file is ignored"
            )

    def _others(self, request: RevertRequest, plan: RevertPlan) -> dict[str, tuple[str, ...]]:
        own = request.session or request.checkpoint.session
        return {
            path: tuple(sessions)
            for path, turns in self._later_turns(request.checkpoint, plan.changes).items()
            if (sessions := sorted({turn.session for turn in turns} - {own}))
        }

    def _later_turns(
        self, checkpoint: Checkpoint, changes: Iterable[Change]
    ) -> dict[str, list[Checkpoint]]:
        """By path, the turns that have changed it since `checkpoint`, and still hold."""
        gone = taken_back(self.history.checkpoints())
        # Compare times, not numbers: a turn's first checkpoint is numbered only when it ends.
        at = checkpoint.created_at
        return {
            path: later
            for path, turns in self.history.changed_by(change.path for change in changes).items()
            if (later := [t for t in turns if t.created_at > at and t.number not in gone])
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
        names = (stem if attempt == 1 else f"{stem}-{attempt}" for attempt in count(1))
        draft = Checkpoint(
            0,
            CheckpointKind.BEFORE_REVERT,
            present.id,
            time.time(),
            name=next(name for name in names if not history.records.checkpoints(name=name)),
            label=request.kind.label(request.checkpoint.number),
            session=request.session,
            position=position,
        )
        paths = (step.path for step in preview.steps.files + preview.steps.folders)
        safety = history.records.add(history.after_latest(draft, present), paths)
        history.records.flush()
        return safety
