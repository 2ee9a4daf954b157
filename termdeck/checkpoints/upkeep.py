"""Housekeeping: retention, the cap on size, and settling reverts that a crash cut short."""

import math
import time
from collections.abc import Collection
from dataclasses import replace

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.journal import journal_file
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.space import folder_bytes, freeing, may_hold_waste, pack_if_grown
from termdeck.checkpoints.turns import Turns
from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.store.checkpoints import workspace_roots

_DAY_SECONDS = 86400
_CAP_SHARE = 0.9
"""The cap is undershot a little, so that the next turn does not reach it again."""


def recover(history: CheckpointHistory) -> bool:
    """Settle an interrupted revert now, as any other use would. Returns whether there was one."""
    if not journal_file(history.objects).exists():
        return False
    with history.locked():
        return True


def prune(history: CheckpointHistory) -> list[Checkpoint]:
    """Remove the checkpoints that retention no longer keeps, and free their space."""
    recover(history)
    expired = _expired(history.checkpoints(), history.limits, time.time())
    is_orphan = _is_unused(history) and not history.root.is_dir()
    if expired or is_orphan or may_hold_waste(history.objects):
        _remove(history, {checkpoint.number for checkpoint in expired})
    return expired


def prune_if_idle(turns: Turns) -> None:
    turns.close_abandoned()
    if not turns.working():  # Pruning would hold up that turn's end.
        prune(turns.history)


def forget(history: CheckpointHistory, checkpoint: Checkpoint) -> None:
    """Remove one checkpoint, named or not, and free its space. A turn's two go together."""
    _remove(history, {checkpoint.number})


def keep_small(history: CheckpointHistory) -> bool:
    """Pack this store, and keep all stores under the cap. Returns whether they were over it."""
    pack_if_grown(history)
    folder, cap = history.paths.checkpoints, history.limits.store_bytes
    if folder_bytes(folder) <= cap:
        return False
    histories = [replace(history, root=root) for root in workspace_roots(history.database)]
    for each in histories:
        if _is_unused(each) or may_hold_waste(each.objects):
            _remove(each, ())
    while (size := folder_bytes(folder)) > cap:
        spare = [(one, each) for each in histories for one in _spare(each.checkpoints())]
        if not spare:
            break
        spare.sort(key=lambda pair: pair[0].created_at)
        oldest = spare[: math.ceil(len(spare) * (1 - cap * _CAP_SHARE / size))]
        for each in histories:
            if numbers := {one.number for one, owner in oldest if owner is each}:
                _remove(each, numbers)
    return True


def _is_unused(history: CheckpointHistory) -> bool:
    """Whether it holds nothing but copies that would speed up a next scan."""
    in_use = history.checkpoints(limit=1) or history.records.turns()
    return not in_use and folder_bytes(history.objects.folder / "objects") > 0


def _remove(history: CheckpointHistory, numbers: Collection[int]) -> None:
    with freeing(history):
        turns = history.records.checkpoints(kind=CheckpointKind.AFTER_TURN)
        pairs = ({turn.number, turn.base or 0} for turn in turns)
        whole = [number for pair in pairs if pair.intersection(numbers) for number in pair]
        history.records.delete({*numbers, *whole})


def _spare(newest_first: list[Checkpoint]) -> list[Checkpoint]:
    """What the cap may remove. The latest turn can be undone for a day, whatever its size."""
    automatic = [each for each in newest_first if each.kind is not CheckpointKind.NAMED]
    recent = [each for each in automatic if each.created_at > time.time() - _DAY_SECONDS]
    turns = [each for each in recent if each.kind is CheckpointKind.AFTER_TURN]
    kept_from = min((each.base or 0 for each in turns[:1]), default=math.inf)
    kept_from = min([kept_from, *(each.number for each in recent[:1])])
    return [each for each in automatic if each.number < kept_from]


def _expired(
    newest_first: list[Checkpoint], limits: CheckpointLimits, now: float
) -> list[Checkpoint]:
    automatic = [each for each in newest_first if each.kind is not CheckpointKind.NAMED]
    oldest = now - limits.keep_days * _DAY_SECONDS if limits.keep_days else 0
    kept = [each for each in automatic[: limits.keep_count] if each.created_at >= oldest]
    numbers = {each.number for each in kept}
    numbers.update(
        each.base for each in kept if each.kind is CheckpointKind.AFTER_TURN and each.base
    )
    return [each for each in automatic if each.number not in numbers]
