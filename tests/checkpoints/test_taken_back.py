import pytest

from termdeck.checkpoints.taken_back import latest_turn, taken_back
from termdeck.core.checkpoint import Checkpoint, CheckpointKind


def history(*labels):
    """A label of one word is a session's turn; any other is a revert's."""
    made = [
        Checkpoint(number, CheckpointKind.BEFORE_REVERT, "", 0, label=label)
        if " " in label
        else Checkpoint(number, CheckpointKind.AFTER_TURN, "", 0, label="undo of 1", session=label)
        for number, label in enumerate(labels, 1)
    ]
    return made[::-1]


@pytest.mark.parametrize(
    ("labels", "numbers"),
    [
        (("a", "a"), set()),
        (("a", "a", "undo of 1"), {1}),
        (("a", "undo of 1", "undo of 2"), {2}),
        (("a", "undo of 1", "undo of 2", "undo of 3"), {1, 3}),
        (("a", "a", "a", "revert to 1"), {2, 3}),
        (("a", "a", "revert to 1", "revert to 3"), {3}),
        (("a", "a", "restore from 1", "failed revert to 1"), set()),
    ],
)
def test_what_no_longer_holds(labels, numbers):
    assert taken_back(history(*labels)) == numbers


def test_the_latest_turn_that_holds():
    checkpoints = history("a", "b", "b", "undo of 3")
    assert [latest_turn(checkpoints, session).number for session in ("", "a")] == [2, 1]
    assert latest_turn(checkpoints, "c") is None
