"""Work out from the labels of `before-revert` checkpoints which turns and reverts were undone."""

from collections.abc import Iterable
from enum import StrEnum

from termdeck.core.checkpoint import Checkpoint, CheckpointKind


class RevertKind(StrEnum):
    """What followed a `before-revert` checkpoint. Its label is one of these, and a number."""

    UNDO = "undo of"
    REVERT = "revert to"
    RESTORE = "restore from"
    """A revert of some files only."""
    FAILURE = "failed revert to"

    def label(self, number: int) -> str:
        return f"{self} {number}"


def taken_back(newest_first: Iterable[Checkpoint]) -> set[int]:
    """The numbers of the checkpoints whose turn or revert no longer holds."""
    numbers: set[int] = set()
    reverted_to: set[int] = set()
    for each in newest_first:
        if each.kind is CheckpointKind.BEFORE_REVERT and each.number in reverted_to:
            numbers.add(each.number)  # Its revert came after it.
        action, _, target = each.label.rpartition(" ")
        if each.kind is not CheckpointKind.BEFORE_REVERT or each.number in numbers:
            continue
        if action == RevertKind.UNDO:
            numbers.add(int(target))
        elif action == RevertKind.REVERT:
            numbers.update(range(int(target) + 1, each.number))
            reverted_to.add(int(target))
    return numbers


def latest_turn(newest_first: list[Checkpoint], session: str = "") -> Checkpoint | None:
    """The newest turn that still holds; with `session`, the newest of its own."""
    gone = taken_back(newest_first)
    turns = (each for each in newest_first if each.kind is CheckpointKind.AFTER_TURN)
    held = (each for each in turns if each.number not in gone)
    return next((each for each in held if session in ("", each.session)), None)
