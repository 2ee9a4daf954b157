import os
import shutil
from dataclasses import replace

import pytest

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.errors import CheckpointError, StalePreview, UndoConflict
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.reverts import Reverts
from termdeck.checkpoints.snapshot import WhyLeftOut
from termdeck.checkpoints.turns import Turns
from tests.checkpoints.trees import git, needs_permissions, revert, state, turn, write

LINES = "".join(f"{number}\n" for number in range(10))


@pytest.fixture
def reverts(history):
    return Reverts(history)


def contents(root):
    return {path: data.decode() for path, (_, data) in state(root).items() if type(data) is bytes}


def test_the_preview_tells_everything_and_changes_nothing(history, reverts, root):
    write(root, {"edited": "old\n", "removed": ""})
    start = history.resolve(turn(history, {"edited": "new\n"}, "mine").base)
    turn(history, {"added": ""}, "theirs")
    (root / "removed").unlink()
    before = state(root)
    preview = reverts.preview(start)
    assert preview.overwritten == ["edited"]
    assert preview.created == ["removed"]
    assert preview.deleted == ["added"]
    assert preview.other_sessions == {"added": ("theirs",)}
    assert "-new\n+old\n" in "".join(preview.diff.patches())
    assert state(root) == before

    assert reverts.apply(preview).name.startswith("before-revert-20")
    assert contents(root) == {"edited": "old\n", "removed": ""}
    assert revert(history, start) is None


@pytest.mark.parametrize("since", [{"a": "3"}, {"new": ""}])
def test_a_stale_preview_is_refused(history, reverts, root, since):
    preview = reverts.preview(history.resolve(turn(history, {"a": "2"}).base))
    write(root, since)
    with pytest.raises(StalePreview):
        reverts.apply(preview)
    assert contents(root) == {"a": "2"} | since


def test_chosen_files_and_folders_alone_go_back(history, reverts, root):
    write(root, {"a": "1", "ab": "1", "d/x": "1", "e/y": "1"})
    first = history.take("first")
    shutil.rmtree(root / "e")
    write(root, {"a": "2", "ab": "2", "d/x": "2", "d/new": "2", "e": "a file now"})
    preview = reverts.preview(first, files=["a", root / "d", "e/y"])
    write(root, {"ab": "3"})
    reverts.apply(preview)
    assert contents(root) == {"a": "1", "ab": "3", "d/x": "1", "e/y": "1"}
    with pytest.raises(CheckpointError, match="no copy of typo"):
        reverts.preview(first, files=["typo"])
    with pytest.raises(CheckpointError, match="outside the workspace"):
        reverts.preview(first, files=["../a"])


def test_files_ignored_now_or_then_stay(history, reverts, root):
    write(root, {".gitignore": "then*\n", "then": "1", "now": "1", "cache/.gitignore": "*"})
    first = history.take("first")
    (root / "cache/.gitignore").unlink()
    stay = {"then": "2", "then-new": "2", "now": "2", "now-new": "2", "cache/x": "2"}
    write(root, {".gitignore": "now*\n", **stay})
    preview = reverts.preview(first)
    assert preview.left_alone == dict.fromkeys(["cache/x", "now", "then", "then-new"], "ignored")
    safety = reverts.apply(preview)
    assert contents(root) == {".gitignore": "then*\n", **stay}
    revert(history, safety)
    assert contents(root) == {".gitignore": "now*\n", **stay}


def test_a_file_that_was_deleted_and_ignored_comes_back(history, root):
    write(root, {"a": "1"})
    first = history.take("first")
    (root / "a").unlink()
    write(root, {".gitignore": "a"})
    safety = revert(history, first)
    assert contents(root) == {"a": "1"}
    revert(history, safety)
    assert contents(root) == {".gitignore": "a"}


def test_a_folder_named_like_an_ignore_file_holds_no_rules(history, root):
    write(root, {".gitignore/.gitignore": "x"})
    first = history.take("first")
    write(root, {"x": ""})
    revert(history, first)
    assert contents(root) == {".gitignore/.gitignore": "x"}


def test_what_has_no_copy_stays(history, root):
    history = replace(history, limits=CheckpointLimits(file_bytes=10))
    write(root, {"grows": "1", "shrinks": "x" * 11, "lib/a": "1", "pipe": "1", "swap": "1"})
    write(root, {".gitignore": "*.o", "was/.git": "gitdir: x", "was/a": "1"})
    first = history.take("first")
    for name in ("pipe", "swap", "was/.git"):
        (root / name).unlink()
    os.mkfifo(root / "pipe")
    git(root / "lib", "init")
    write(root, {"grows": "x" * 11, "shrinks": "2", "lib/a": "2", "swap/a.o": "", ".GIT/a": ""})
    before = state(root)
    write(root, {"swap/covered": "", "new/covered": ""})

    preview = Reverts(history).preview(first)
    assert preview.left_alone == {
        **dict.fromkeys(["grows", "shrinks"], WhyLeftOut.OVERSIZED),
        **dict.fromkeys(["lib", "lib/a", "was", "was/a"], WhyLeftOut.NESTED),
        "pipe": WhyLeftOut.SPECIAL,
        "swap": WhyLeftOut.BLOCKED,
        ".GIT": WhyLeftOut.RESERVED,
    }
    Reverts(history).apply(preview)
    assert state(root) == before


@needs_permissions
def test_what_cannot_be_read_stays_and_read_only_folders_are_restored(history, reverts, root):
    write(root, {"secret": "1", "shut/a": "1", "fixed/a": "1"})
    (root / "fixed").chmod(0o555)
    first = history.take("first")
    write(root, {"secret": "2", "shut/a": "2", "fixed/a": "2"})
    for name in ("secret", "shut"):
        (root / name).chmod(0)
    preview = reverts.preview(first)
    reverts.apply(preview)
    for name in ("secret", "shut"):
        (root / name).chmod(0o700)
    assert preview.left_alone == dict.fromkeys(["secret", "shut", "shut/a"], WhyLeftOut.UNREADABLE)
    assert contents(root) == {"secret": "2", "shut/a": "2", "fixed/a": "1"}
    assert (root / "fixed").stat().st_mode & 0o777 == 0o555


@pytest.mark.parametrize("ignore", ["", "link"])
def test_no_link_leads_a_revert_outside(history, root, home, ignore):
    write(root, {"link/a": "inside", "hard": "inside"})
    write(home, {"a": "outside", "b": "outside"})
    first = history.take("first")
    shutil.rmtree(root / "link")
    (root / "link").symlink_to(home)
    (root / "hard").unlink()
    (root / "hard").hardlink_to(home / "b")
    write(root, {".gitignore": ignore})
    revert(history, first)
    assert contents(home) == {"a": "outside", "b": "outside"}
    assert (root / "link").is_symlink() == bool(ignore)
    assert (root / "hard").read_text() == "inside"


def test_ignored_files_that_a_caller_names_go_back(history, root):
    write(root, {".gitignore": "out/", "out/edited": "1\n", "out/gone": "1", "out/other": "1"})
    turns = Turns(history)
    turns.begin("ralph")
    history.cover(["out/edited", "out/gone", root / "out/new"])
    write(root, {"out/edited": "2\n", "out/new": "2\n", "out/other": "2"})
    (root / "out/gone").unlink()
    end, edited = turns.end("ralph"), state(root)
    assert (end.files, end.added, end.removed) == (3, 2, 2)
    statuses = [change.status for change in Diffs(history).of(end).changes]
    assert statuses == ["modified", "deleted", "created"]

    safety = revert(history, history.resolve(end.base))
    assert contents(root / "out") == {"edited": "1\n", "gone": "1", "other": "2"}
    revert(history, safety)
    assert state(root) == edited


def test_undoing_a_turn_keeps_the_later_ones(history, root):
    write(root, {"code": LINES})
    early = turn(history, {"code": LINES.replace("1", "one"), "new/file": ""})
    turn(history, {"code": LINES.replace("1", "one").replace("8", "eight"), "later": ""})
    (root / "code").chmod(0o700)
    revert(history, early, undo=True)
    assert contents(root) == {"code": LINES.replace("8", "eight"), "later": ""}
    assert (root / "code").stat().st_mode & 0o777 == 0o700
    assert not (root / "new").exists()


def test_undoing_a_turn_refuses_a_conflict(history, reverts, root):
    write(root, {"text": "0", "binary": b"\0a", "fine": "0"})
    early = turn(history, {"text": "1", "binary": b"\0b", "created": "1", "fine": "1"})
    turn(history, {"text": "2", "binary": b"\0c", "created": "2"})
    with pytest.raises(UndoConflict) as refusal:
        reverts.preview(early, undo=True)
    assert refusal.value.paths == ("binary", "created", "text")
    assert reverts.preview(early, undo=True, files=["fine"]).overwritten == ["fine"]
    with pytest.raises(CheckpointError, match="not the end of a turn"):
        reverts.preview(history.resolve(early.base), undo=True)
