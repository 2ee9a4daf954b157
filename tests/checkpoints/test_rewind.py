import shutil
import time

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.turns import Turns
from tests.checkpoints.trees import revert, state, wait_for, write


def moment(folder):
    """Now, once the file system's coarser clock has passed it too."""
    now, probe = time.time(), folder.parent / "probe"
    wait_for(lambda: probe.touch() or probe.stat().st_ctime > now)
    return now


def statuses(history, checkpoint):
    return {change.path: change.status for change in Diffs(history).of(checkpoint).changes}


def test_a_late_scan_gives_the_state_at_the_prompt(history, root):
    names = ("mine", "edited", "gone/file", "moved/deep/file", "becomes-folder", "secret", "log")
    write(root, dict.fromkeys(names, "old\n"))
    (root / "secret").chmod(0o600)
    (root / "link").symlink_to("mine")
    turns = Turns(history)
    turns.prepare("s")
    write(root, {"mine": "the user's\n", "also/mine": "new\n"})
    at_prompt, submitted = state(root), moment(root)

    for name in ("becomes-folder", "link"):
        (root / name).unlink()
    write(root, dict.fromkeys(("edited", "new/deep/x", "also/x", "becomes-folder/x"), "agent\n"))
    write(root, {".gitignore": "log\n"})
    shutil.rmtree(root / "gone")
    (root / "moved").rename(root / "there")
    (root / "secret").chmod(0o755)
    turns.prepare("s", lambda: submitted)
    turns.begin("s")
    turn = turns.end("s")

    assert not {"mine", "also/mine"} & statuses(history, turn).keys()
    revert(history, history.resolve(turn.base))
    assert state(root) == at_prompt


def test_a_file_changed_before_the_first_scan_is_named_and_left_alone(history, root):
    write(root, {"quick": "old\n", "slow": "old\n"})
    turns, submitted = Turns(history), moment(root)
    write(root, {"quick": "agent\n"})
    turns.prepare("s", lambda: submitted)
    turns.begin("s")
    write(root, {"slow": "agent\n"})
    turn = turns.end("s")

    assert statuses(history, turn) == {"quick": "uncovered", "slow": "modified"}
    revert(history, history.resolve(turn.base))
    assert [(root / name).read_text() for name in ("quick", "slow")] == ["agent\n", "old\n"]


def test_a_late_end_leaves_out_later_edits_but_never_loses_the_start(history, root):
    write(root, {"a": "old\n"})
    turns = Turns(history)

    def turn(during, after, **options):
        turns.begin("s", refresh=True)
        write(root, during)
        ended = moment(root)
        write(root, after)
        return turns.end("s", at=ended, **options)

    assert statuses(history, turn({"a": "1\n"}, {"b": "user\n"})) == {"a": "modified"}
    assert statuses(history, turn({"a": "2\n"}, {"a": "user\n"})) == {"a": "modified"}
    assert turn({}, {"a": "next turn\n"}, followed=lambda: True) is None
