"""One workspace's checkpoints: its lock, and taking, listing and finding them."""

import fcntl
import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import field, replace
from pathlib import Path

from termdeck.checkpoints.changes import Change, compare
from termdeck.checkpoints.errors import CheckpointError, UnknownCheckpoint, WorkspaceSkipped
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import relative_to
from termdeck.checkpoints.revert_process import settle
from termdeck.checkpoints.scan import ScanRequest
from termdeck.checkpoints.scan_process import take_snapshot
from termdeck.checkpoints.snapshot import Snapshot, load_snapshot
from termdeck.core.checkpoint import Checkpoint, CheckpointKind, Position, Skip
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import nearest, one_line
from termdeck.store.checkpoints import CheckpointRecords
from termdeck.store.database import Database
from termdeck.workspace.root import FolderMissing, holds_home, workspace_root

LOCK_SECONDS = 300
NAME_CHARACTERS = 100


@dataclass(frozen=True)
class CheckpointHistory:
    """Cheap to make, and safe to share between threads. Every call blocks."""

    database: Database
    paths: Paths
    root: Path
    limits: CheckpointLimits = field(default_factory=CheckpointLimits)

    @classmethod
    def of(
        cls, database: Database, paths: Paths, folder: Path, limits: CheckpointLimits | None = None
    ) -> "CheckpointHistory":
        """The history of the workspace that holds `folder`."""
        return cls(database, paths, workspace_root(folder), limits or CheckpointLimits())

    @property
    def records(self) -> CheckpointRecords:
        return CheckpointRecords(self.database, self.root)

    @property
    def objects(self) -> ObjectStore:
        return ObjectStore.of(self.paths, self.root)

    def take(
        self,
        name: str,
        *,
        session: str = "",
        position: Position | None = None,
        cover: Collection[str | Path] = (),
    ) -> Checkpoint:
        """Take a named checkpoint, even if nothing has changed."""
        if not name or name != one_line(name, NAME_CHARACTERS) or name.isdigit():
            raise UsageError(
                f"a checkpoint's name is one line of up to {NAME_CHARACTERS} characters, "
                "and not a number; choose another"
            )
        with self.locked() as lock:
            if taken := self.records.checkpoints(name=name):
                raise CheckpointError(
                    f"checkpoint {taken[0].number} is already named {name}; choose another name"
                )
            snapshot = self.snapshot(lock, cover)
            draft = Checkpoint(
                0, CheckpointKind.NAMED, snapshot.id, time.time(), name, session=session
            )
            return self.records.add(self.after_latest(replace(draft, position=position), snapshot))

    def cover(self, files: Collection[str | Path]) -> None:
        """Cover `files` from now on even if they are ignored. Call it before changing them.

        Earlier checkpoints that ignored such a file count as holding it as it is now.
        """
        with self.locked() as lock:
            self.snapshot(lock, files)

    def checkpoints(self, session: str = "", limit: int | None = None) -> list[Checkpoint]:
        """Newest first."""
        return self.records.checkpoints(limit, **({"session": session} if session else {}))

    def resolve(self, reference: str | int) -> Checkpoint:
        """The checkpoint with this number or name."""
        text = one_line(str(reference), NAME_CHARACTERS + 1)
        if text.isascii() and text.isdigit() and len(text) < 18:
            found = self.records.checkpoints(number=int(text))
        else:
            found = self.records.checkpoints(name=text) if text else []
        if found:
            return found[0]
        names = [each.name for each in self.checkpoints() if each.name and not text.isdigit()]
        closest = nearest(text, names)
        hint = f"did you mean {closest}?" if closest else "see termdeck checkpoint list"
        raise UnknownCheckpoint(f"no checkpoint {text} in {one_line(str(self.root))}; {hint}")

    def changed_by(self, files: Iterable[str]) -> dict[str, list[Checkpoint]]:
        """The turns, newest first, that changed each of `files` (relative to the root)."""
        wanted = set(files)
        turns: dict[str, list[Checkpoint]] = {}
        changed = {
            number: wanted.intersection(paths)
            for number, paths in self.records.paths_by_number(kind=CheckpointKind.AFTER_TURN)
        }
        for turn in self.records.checkpoints(kind=CheckpointKind.AFTER_TURN):
            for path in changed.get(turn.number, ()):
                turns.setdefault(path, []).append(turn)
        return turns

    def skip_reason(self) -> str:
        """Why the last attempt took no checkpoint, or ""."""
        skip = self.records.skip()
        return skip.reason if skip else ""

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Hold the workspace's lock, with any interrupted revert settled. Not reentrant."""
        try:
            with (private_folder(self.objects.folder) / "lock").open("wb") as lock:
                self._acquire(lock.fileno())
                self.objects.create()
                self.records.register()
                if self.root.is_dir():
                    settle(self.objects)
                yield lock.fileno()
        except OSError as error:
            raise CheckpointError(one_line(f"cannot use checkpoints: {error}", 400)) from error

    def snapshot(self, lock: int, cover: Collection[str | Path] = ()) -> Snapshot:
        """The files as they are now. The caller holds the lock."""
        if not self.root.is_dir():
            raise FolderMissing(self.root)
        asked = frozenset(relative_to(self.root, path) for path in cover) - {""}
        try:
            if holds_home(self.root):
                raise WorkspaceSkipped(
                    "no checkpoints in a home folder or above it; work in a project's own folder"
                )
            request = ScanRequest(self.objects, self.limits, self._own_folders(), asked)
            snapshot = take_snapshot(request, lock)
        except WorkspaceSkipped as error:
            self.records.set_skip(Skip(str(error), time.time(), repr(self.limits)))
            raise
        if self.records.skip():
            self.records.set_skip(None)
        return snapshot

    def load(self, snapshot: str) -> Snapshot:
        return load_snapshot(self.objects, snapshot)

    def after_latest(self, draft: Checkpoint, snapshot: Snapshot) -> Checkpoint:
        """`draft`, with what has changed since the newest checkpoint."""
        for latest in self.checkpoints(limit=1):
            try:
                same = latest.snapshot == snapshot.id
                changes = (
                    [] if same else compare(self.objects, self.load(latest.snapshot), snapshot)
                )
            except CheckpointError:
                break  # Losing the old copies must not stop new ones from being made.
            return with_counts(replace(draft, base=latest.number), changes)
        return draft

    def _own_folders(self) -> frozenset[str]:
        folders = (self.paths.data, self.paths.checkpoints, self.paths.state)
        own = [Path(os.path.realpath(folder)) for folder in folders]
        inside = [folder for folder in own if folder.is_relative_to(self.root)]
        return frozenset(relative_to(self.root, folder) for folder in inside)

    def _acquire(self, lock: int) -> None:
        deadline = time.monotonic() + LOCK_SECONDS
        while time.monotonic() < deadline:
            try:
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.01)
        raise CheckpointError(
            f"another checkpoint or revert has held {one_line(str(self.root))} "
            f"for {LOCK_SECONDS} seconds; try again when it has ended"
        )


def with_counts(checkpoint: Checkpoint, changes: Sequence[Change]) -> Checkpoint:
    return replace(
        checkpoint,
        files=len(changes),
        added=sum(change.added for change in changes),
        removed=sum(change.removed for change in changes),
    )
