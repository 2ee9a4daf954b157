import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace

import pytest

from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.reverts import Reverts
from termdeck.checkpoints.snapshot import WhyLeftOut
from termdeck.checkpoints.taken_back import latest_turn
from termdeck.checkpoints.turns import Turns
from tests.checkpoints.trees import git, let_time_pass, revert, state, turn, write

RULES = ".env\n*.db*\n*.log\nlocal/\nnode_modules/\n"


@pytest.fixture(autouse=True)
def repository(root):
    write(root, {".gitignore": RULES, "app": "1"})
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "one")
    write(root, {".env": "KEY=only copy\n"})


@contextmanager
def a_turn(history):
    Turns(history).begin("s", refresh=True)
    yield
    Turns(history).end("s")


def undoing(history, **options):
    return Reverts(history).preview(latest_turn(history.checkpoints()), undo=True, **options)


def files(root):
    return {path: found for path, found in state(root).items() if path.split("/")[0] != ".git"}


def test_undo_brings_back_what_git_clean_removed_and_names_the_rest(history, root):
    history = replace(history, limits=CheckpointLimits(file_bytes=100))
    write(root, {"local/deep/key": "k", "dev.db": b"\0rows", "notes": "n"})
    (root / "local/empty").mkdir()
    (root / "local/link").symlink_to("deep")
    (root / "local").chmod(0o700)
    (root / ".env").chmod(0o600)
    before = files(root)
    write(root, {"big.db": "x" * 101, "node_modules/a": "", ".venv/.gitignore": "*", ".venv/a": ""})
    with a_turn(history):
        git(root, "clean", "-fdx")
    cleaned, preview = files(root), undoing(history)
    assert preview.left_alone == {
        "big.db": WhyLeftOut.OVERSIZED,
        **dict.fromkeys([".venv", "node_modules"], WhyLeftOut.BUILT),
    }
    safety = Reverts(history).apply(preview)
    assert files(root) == before
    revert(history, safety, undo=True)
    assert files(root) == cleaned


def test_a_turn_that_touched_only_ignored_files_is_the_one_to_undo(history, root):
    turn(history, {"feature": ""})
    before = files(root)
    emptied = turn(history, {".env": "", "local/new": ""})
    assert turn(history, {"run.log": "x", "node_modules/a": ""}) is None
    assert undoing(history).request.checkpoint == emptied
    revert(history, emptied, undo=True)
    assert files(root).keys() - before.keys() == {"run.log", "node_modules", "node_modules/a"}
    assert (root / ".env").read_text() == "KEY=only copy\n"


def test_the_copies_are_private_and_no_diff_shows_them(history):
    ended = turn(history, {".env": "KEY=another\n"})
    history.cover([".env"])
    named = turn(history, {".env": "KEY=a third\n"})
    for diff in (Diffs(history).of(ended), Diffs(history).of(named), undoing(history).diff):
        [patch] = diff.patches()
        assert ".env" in patch and "KEY" not in patch
    copies = [path for path in (history.objects.folder / "objects").rglob("*") if path.is_file()]
    assert copies and not any(path.stat().st_mode & 0o077 for path in copies)


def test_a_whole_revert_leaves_them_and_naming_one_restores_it(history, root):
    write(root, {"local/a": "1"})
    first = history.take("first")
    write(root, {".env": "new", "local/a": "2", "app": "2"})
    revert(history, first)
    assert revert(history, first, files=["."]) is None
    assert [(root / name).read_text() for name in (".env", "local/a", "app")] == ["new", "2", "1"]
    revert(history, first, files=[".env", "local"])
    assert [(root / name).read_text() for name in (".env", "local/a")] == ["KEY=only copy\n", "1"]


def test_one_that_changed_again_stays_and_a_database_stays_whole(history, root):
    write(root, {"dev.db": b"\0old", "other.db": b"\0old", "other.db-wal": b"\0old"})
    turn(history, {"app": "2", ".env": "", "dev.db": b"\0new", "other.db-wal": b"\0new"})
    write(root, {".env": "typed again", "dev.db-wal": b"\0later"})
    preview = undoing(history)
    assert preview.overwritten == ["app", "other.db-wal"]
    assert preview.left_alone == dict.fromkeys([".env", "dev.db"], WhyLeftOut.CHANGED_SINCE)


def test_a_loss_with_no_copy_is_named_and_does_not_hide_the_turn_before(history, root, mocker):
    mocker.patch("termdeck.checkpoints.ignored_files.FOLDER_ENTRIES", 2)
    write(root, dict.fromkeys(["local/a", "local/b", "local/c"], ""))
    good = turn(history, {"feature": ""})
    with a_turn(history):
        shutil.rmtree(root / "local")
    preview = undoing(history)
    assert preview.only_marks and preview.left_alone == {"local": WhyLeftOut.CROWDED}
    Reverts(history).apply(preview)
    assert undoing(history).request.checkpoint == good


def test_an_agent_that_is_quicker_than_the_scan_loses_nothing(history, root):
    turns = Turns(history)
    turns.prepare("s")
    submitted = time.time()
    let_time_pass()
    (root / ".env").unlink()
    git(root, "commit", "--allow-empty", "-m", "two")
    turns.prepare("s", lambda: submitted)
    turns.begin("s", since=submitted)
    turns.end("s")
    preview = undoing(history)
    assert preview.created == [".env"] and preview.head


@pytest.mark.parametrize(
    "move", ["commit -am two", "checkout -b other", "checkout --detach", "commit --amend -m new"]
)
def test_the_command_for_a_moved_head_brings_it_back(history, root, move):
    def standing():
        return git(root, "status", "--porcelain=v2", "--branch")

    before = standing()
    with a_turn(history):
        write(root, {"app": "2"})
        git(root, *move.split())
    preview = undoing(history)
    Reverts(history).apply(preview)
    assert not preview.head.moved_again and standing() != before
    subprocess.run(preview.head.command, shell=True, cwd=root, check=True, capture_output=True)
    assert standing() == before


def test_a_scan_after_an_upgrade_finds_the_ignored_files(history, root):
    history.take("first")
    file = history.objects.folder / "cache.json"
    cache = json.loads(file.read_text())
    del cache["manifest"]["ignored"], cache["folders"]["ignored"], cache["ignored_stamps"]
    cache["folders"]["stamps"][""] = f"{root.stat().st_ino} {root.stat().st_ctime_ns}"
    file.write_text(json.dumps(cache))
    assert list(history.load(history.take("second").snapshot).manifest.ignored) == [".env"]
