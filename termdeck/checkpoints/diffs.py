"""What changed: in one turn, between checkpoints, up to now, or since the user last looked."""

from collections.abc import Iterator

from termdeck.checkpoints.changes import Change, compare, compare_all
from termdeck.checkpoints.credits import credits_of, own_changes
from termdeck.checkpoints.errors import UnknownCheckpoint
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.patch import patch
from termdeck.checkpoints.snapshot import Snapshot
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Diff:
    """The changed files. Their text is read only when it is asked for."""

    objects: ObjectStore
    changes: tuple[Change, ...]
    end: str
    """The snapshot that it leads to; for a revert, the one that it starts from."""

    def patch(self, change: Change) -> str:
        return patch(self.objects, change)

    def patches(self) -> Iterator[str]:
        return map(self.patch, self.changes)


@dataclass(frozen=True)
class Diffs:
    history: CheckpointHistory

    def of(self, checkpoint: Checkpoint) -> Diff:
        """What a turn changed; for another checkpoint, what changed since the one before it."""
        if checkpoint.base is None:
            return Diff(self.history.objects, (), checkpoint.snapshot)
        for base in self.history.records.checkpoints(number=checkpoint.base):
            is_turn = checkpoint.kind is CheckpointKind.AFTER_TURN
            return self._of_turn(base, checkpoint) if is_turn else self.between(base, checkpoint)
        raise UnknownCheckpoint(
            f"the checkpoint before {checkpoint.number} is no longer kept; "
            "compare it with another, or with the present files"
        )

    def between(self, old: Checkpoint, new: Checkpoint) -> Diff:
        return self._diff(old.snapshot, self.history.load(new.snapshot))

    def to_present(self, checkpoint: Checkpoint) -> Diff:
        with self.history.locked() as lock:
            return self._diff(checkpoint.snapshot, self.history.snapshot(lock))

    def since_seen(self) -> Diff:
        """What has changed since the last `mark_seen`, or else since the oldest checkpoint."""
        with self.history.locked() as lock:
            present = self.history.snapshot(lock)
            start = self.history.records.seen()
            if not start:
                start = next((c.snapshot for c in self.history.checkpoints()[-1:]), present.id)
            return self._diff(start, present)

    def mark_seen(self, diff: Diff) -> None:
        """Note that the user has read `diff`. What changed while they read stays unseen."""
        with self.history.locked():
            self.history.load(diff.end)  # Refuses a snapshot that has been pruned meanwhile.
            self.history.records.set_seen(diff.end)

    def _of_turn(self, start: Checkpoint, end: Checkpoint) -> Diff:
        history, objects = self.history, self.history.objects
        before, after = history.load(start.snapshot), history.load(end.snapshot)
        whole, credits = compare_all(objects, before, after), credits_of(history.records, end)
        return Diff(objects, tuple(own_changes(objects, whole, credits, before)), after.id)

    def _diff(self, old: str, new: Snapshot) -> Diff:
        objects = self.history.objects
        return Diff(objects, tuple(compare(objects, self.history.load(old), new)), new.id)
