"""Work out what a revert or an undo should change, and what it should leave and name."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import field, replace

from termdeck.checkpoints.changes import Change, compare, compare_all
from termdeck.checkpoints.credits import Author, credits_of, own_changes
from termdeck.checkpoints.errors import CheckpointError, UndoConflict
from termdeck.checkpoints.head import HEAD_PATH, MovedHead
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.plan import (
    RevertPlan,
    WantedChanges,
    all_folder_changes,
    folder_changes,
    make_plan,
)
from termdeck.checkpoints.relative import within
from termdeck.checkpoints.snapshot import Snapshot, WhyLeftOut, entries
from termdeck.checkpoints.taken_back import RevertKind, taken_back
from termdeck.checkpoints.undo import carry_forward, database_of, keeping_databases_whole
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line


@dataclass(frozen=True)
class RevertRequest:
    checkpoint: Checkpoint
    undo: bool
    files: frozenset[str]
    session: str
    included: frozenset[str]
    """The unclear files that the user has said to take back too."""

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
class RevertOutline:
    plan: RevertPlan
    fullest: RevertPlan
    """The plan if every unclear file were included."""
    head: MovedHead | None = None
    suspects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unwatched: Sequence[str] = ()


def work_out(
    history: CheckpointHistory, request: RevertRequest, present: Snapshot
) -> RevertOutline:
    snapshot = history.load(request.checkpoint.snapshot)
    if request.undoes_turn:
        return _undoing_turn(history, request, snapshot, present)
    if request.undo:
        return _undoing_revert(history, request, snapshot, present)
    return _reverting(history, request, snapshot, present)


def later_turns(
    history: CheckpointHistory, checkpoint: Checkpoint, changes: Iterable[Change]
) -> dict[str, list[Checkpoint]]:
    """By path, the turns that have changed it since `checkpoint`, and still hold."""
    gone = taken_back(history.checkpoints())
    # Compare times, not numbers: a turn's first checkpoint is numbered only when it ends.
    at = checkpoint.created_at
    return {
        path: later
        for path, turns in history.changed_by(change.path for change in changes).items()
        if (later := [t for t in turns if t.created_at > at and t.number not in gone])
    }


def _reverting(
    history: CheckpointHistory, request: RevertRequest, target: Snapshot, present: Snapshot
) -> RevertOutline:
    objects, then, now = history.objects, target.manifest, present.manifest
    changes = {change.path: change for change in compare(objects, present, target)}
    if request.files:
        changes |= {each.path: each for each in _named_ignored(history, request, target, present)}
    wanted = WantedChanges([*changes.values()], folder_changes(objects, now, then), then)
    plan = make_plan(history.root, now, _narrowed(history, request, wanted, target))
    uncovered = {path: WhyLeftOut(why) for path, why in (then.uncovered | now.uncovered).items()}
    plan = _also_leaving(plan, request, uncovered)
    head = None if request.files else _moved_head(target, present, present)
    return RevertOutline(plan, plan, head)


def _named_ignored(
    history: CheckpointHistory, request: RevertRequest, target: Snapshot, present: Snapshot
) -> list[Change]:
    """An ignored file goes back only if it is named, or is in an ignored folder that is."""
    folders = request.files & target.manifest.ignored_folders.keys()
    changes = [
        change
        for change in compare_all(history.objects, present, target)
        if change.ignored or not (change.old or change.new)
        if database_of(change.path) in request.files
        or change.path in request.files
        or within(change.path, folders)
    ]
    return keeping_databases_whole(changes, ())


def _undoing_revert(
    history: CheckpointHistory, request: RevertRequest, target: Snapshot, present: Snapshot
) -> RevertOutline:
    objects, checkpoint = history.objects, request.checkpoint
    folders = all_folder_changes(objects, present.manifest, target.manifest)
    wanted = WantedChanges(compare_all(objects, present, target), folders, target.manifest)
    wanted = wanted.exactly(set(history.records.changed_paths(checkpoint.number)))
    wanted = _narrowed(history, request, wanted, target)
    if built_on := later_turns(history, checkpoint, wanted.changes):
        raise UndoConflict(sorted(built_on))
    plan = _unblocked(make_plan(history.root, present.manifest, wanted))
    return RevertOutline(plan, plan)


def _undoing_turn(
    history: CheckpointHistory, request: RevertRequest, after: Snapshot, present: Snapshot
) -> RevertOutline:
    objects, turn = history.objects, request.checkpoint
    before = history.load(history.resolve(turn.base or 0).snapshot)
    whole, credits = compare_all(objects, before, after), credits_of(history.records, turn)
    foreign = {path for path, credit in credits.items() if credit.author is Author.OTHER}
    unclear = {path for path, credit in credits.items() if credit.author is Author.UNCLEAR}
    unclear = {path for path in unclear if not {path, database_of(path)} & request.included}
    others = {change.path for change in whole if change.path in foreign} - {HEAD_PATH}

    changes = [change.reversed() for change in own_changes(objects, whole, credits, before)]
    changes = keeping_databases_whole(changes, others)
    folders = all_folder_changes(objects, after.manifest, before.manifest)
    wanted = WantedChanges(changes, folders, before.manifest).without(others)
    wanted = _narrowed(history, request, wanted, before, known=others)
    wanted = carry_forward(objects, wanted, after, present, unclear)
    # The files of a database go back together or not at all, so one doubt holds them all.
    doubted = set(map(database_of, unclear)) - set(map(database_of, request.included))
    held = {each.path for each in wanted.changes if database_of(each.path) in doubted}
    fullest = make_plan(history.root, present.manifest, wanted)
    plan = _unblocked(make_plan(history.root, present.manifest, wanted.without(held)))

    left = {**fullest.left_alone, **dict.fromkeys(others, WhyLeftOut.FOREIGN)}
    moved_head = before.manifest.head != after.manifest.head and HEAD_PATH not in foreign
    return RevertOutline(
        _also_leaving(plan, request, left),
        fullest,
        _moved_head(before, after, present) if moved_head and not request.files else None,
        {path: credit.others for path, credit in credits.items() if credit.others},
        [] if request.files else [path for path in before.manifest.unwatched if path not in left],
    )


def _moved_head(then: Snapshot, after: Snapshot, present: Snapshot) -> MovedHead | None:
    wanted, now = then.manifest.head, present.manifest.head
    return MovedHead(wanted, now, now != after.manifest.head) if wanted and wanted != now else None


def _narrowed(
    history: CheckpointHistory,
    request: RevertRequest,
    wanted: WantedChanges,
    target: Snapshot,
    known: Collection[str] = (),
) -> WantedChanges:
    """Keep only the files that the user chose, if any. Raises for a name with no copy."""
    if not request.files:
        return wanted
    journals = (each.path for each in wanted.changes if database_of(each.path) in request.files)
    wanted, manifest = wanted.only(request.files.union(journals)), target.manifest
    held = entries(history.objects, target.tree, manifest, request.files)
    changed = (change.path for change in wanted.changes)
    known = {"", *known, *held, *changed, *wanted.folders, *manifest.all_folders}
    for path in sorted(request.files.difference(known, manifest.uncovered, manifest.ignored or ())):
        why = manifest.why_no_copy(path) or "check the name"
        raise CheckpointError(f"that checkpoint has no copy of {one_line(path)}: {why}")
    return wanted


def _unblocked(plan: RevertPlan) -> RevertPlan:
    if blocked := [path for path, why in plan.left_alone.items() if why is WhyLeftOut.BLOCKED]:
        raise UndoConflict(blocked)
    return plan


def _also_leaving(
    plan: RevertPlan, request: RevertRequest, more: Mapping[str, WhyLeftOut]
) -> RevertPlan:
    chosen = {path: why for path, why in more.items() if within(path, request.files or {""})}
    return replace(plan, left_alone=dict(sorted({**chosen, **plan.left_alone}.items())))
