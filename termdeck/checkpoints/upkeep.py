"""Housekeeping: retention, and settling reverts that a crash cut short."""

import shutil
import time

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.index import ScanCache
from termdeck.checkpoints.journal import journal_file
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.turns import Turns
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.files import replace_file

_LOOSE_OBJECTS = 2000
_PACKS = 20


def recover(history: CheckpointHistory) -> bool:
    """Settle an interrupted revert now, as any other use would. Returns whether there was one."""
    if not journal_file(history.objects).exists():
        return False
    with history.locked():
        return True


def prune(history: CheckpointHistory) -> list[Checkpoint]:
    """Remove the checkpoints that retention no longer keeps, and free their space."""
    with history.locked():
        expired = _expired(history.checkpoints(), history.limits, time.time())
        history.records.delete([checkpoint.number for checkpoint in expired])
        if expired or _is_untidy(history.objects):
            _free_space(history)
        return expired


def prune_if_idle(turns: Turns) -> None:
    turns.close_abandoned()
    if not turns.working():  # Pruning would hold up that turn's end.
        prune(turns.history)


def forget(history: CheckpointHistory, checkpoint: Checkpoint) -> None:
    """Remove one checkpoint, named or not, and free its space. A turn's two go together."""
    with history.locked():
        numbers = {checkpoint.number}
        for turn in history.records.checkpoints(kind=CheckpointKind.AFTER_TURN):
            if turn.base and checkpoint.number in (turn.number, turn.base):
                numbers |= {turn.number, turn.base}
        history.records.delete(numbers)
        _free_space(history)


def _expired(
    newest_first: list[Checkpoint], limits: CheckpointLimits, now: float
) -> list[Checkpoint]:
    automatic = [each for each in newest_first if each.kind is not CheckpointKind.NAMED]
    oldest = now - limits.keep_days * 86400 if limits.keep_days else 0
    kept = [each for each in automatic[: limits.keep_count] if each.created_at >= oldest]
    numbers = {each.number for each in kept}
    numbers.update(
        each.base for each in kept if each.kind is CheckpointKind.AFTER_TURN and each.base
    )
    return [each for each in automatic if each.number not in numbers]


def _is_untidy(objects: ObjectStore) -> bool:
    lines = objects.git().line("count-objects", "-v").split("\n")
    counts = dict(line.split(": ") for line in lines)
    return int(counts["count"]) > _LOOSE_OBJECTS or int(counts["packs"]) > _PACKS


def _free_space(history: CheckpointHistory) -> None:
    objects, records = history.objects, history.records
    kept = {checkpoint.snapshot for checkpoint in history.checkpoints()}
    kept.update(turn.snapshot for turn in records.turns())
    if kept:
        kept.add(records.seen())
        kept.add(ScanCache.load(objects).snapshot)
    else:
        records.set_seen("")
        ScanCache().save(objects)
    # The database decides what is kept. git needs refs only for this collection.
    records.flush()
    asked = "".join(f"{snapshot}\n" for snapshot in sorted(kept - {""})).encode()
    found = objects.git().line("cat-file", "--batch-check=%(objectname)", stdin=asked).split("\n")
    refs = "".join(f"{tree} refs/kept/{tree}\n" for tree in found if tree.isalnum())
    replace_file(objects.folder / "packed-refs", refs.encode())
    for scratch in objects.folder.glob("scratch/*"):
        if time.time() - scratch.stat().st_mtime > 3600:  # A diff uses one without the lock.
            shutil.rmtree(scratch)
    if refs:
        git = objects.git("pack.threads=1", "pack.windowMemory=64m")
        git.run("repack", "-a", "-d", "-q", "-n", "--no-write-bitmap-index")
    else:
        for pack in objects.folder.glob("objects/pack/*"):
            pack.unlink()
    objects.git().run("prune", "--expire=now")
