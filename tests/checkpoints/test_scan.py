import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from termdeck.checkpoints import scan
from termdeck.checkpoints.diffs import Diffs
from termdeck.checkpoints.errors import CheckpointError, UnknownCheckpoint, WorkspaceSkipped
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.checkpoints.snapshot import entries
from termdeck.core.errors import UsageError
from termdeck.workspace.git import GitMissing
from termdeck.workspace.root import FolderMissing
from tests.checkpoints.trees import git, revert, state, write


def covered(history, name="now"):
    snapshot = history.load(history.take(name).snapshot)
    return set(entries(history.objects, snapshot.tree, snapshot.manifest, None))


def test_the_users_repository_is_neither_touched_nor_run(history, root, home, monkeypatch):
    ran = home / "ran"
    write(home, {"program": f"#!/bin/sh\necho $0 >> {ran}\n"})
    (home / "program").chmod(0o755)
    files = {"crlf": b"a\r\nb\n", "id": b"$Id: kept $\n", "wide": b"odd"}
    write(root, files)
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "first")
    attributes = "* text eol=crlf ident filter=lfs diff=lfs\nwide working-tree-encoding=UTF-16\n"
    write(root, {".gitattributes": attributes})
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        shutil.copy(home / "program", root / ".git/hooks" / hook)
    for scope in ("--local", "--global"):
        git(root, "config", scope, "core.autocrlf", "true")
        for key in ("core.fsmonitor", "filter.lfs.clean", "filter.lfs.smudge", "diff.lfs.textconv"):
            git(root, "config", scope, key, str(home / "program"))
    monkeypatch.setenv("GIT_DIR", str(root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(root / ".git/index"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(root / ".git/objects"))
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", str(home / "program"))
    # Only a file that has settled is read by git itself.
    monkeypatch.setattr("termdeck.checkpoints.scan.SETTLING_NS", 0)
    before = state(root)

    first = history.take("first")
    write(root, dict.fromkeys(files, "changed\r\n"))
    assert "+changed" in "".join(Diffs(history).to_present(first).patches())
    revert(history, first)

    assert state(root) == before
    assert not ran.exists()


def test_every_kind_of_ignore_rule_holds_but_not_for_tracked_files(history, root, home):
    git(root, "init")
    write(home, {"ignore": "\ufeff*.global\r\n", ".gitconfig": "[core]\nexcludesFile=~/ignore\n"})
    write(root, {".gitignore": "build/\n", ".git/info/exclude": "*.local\n!keep.global"})
    write(root, dict.fromkeys(["a.global", "keep.global", "a.local", "build/in", "build/out"], ""))
    write(root, {".venv/.gitignore": "*", ".venv/lib": ""})
    git(root, "add", "-f", "build/in")
    assert covered(history, "one") == {".gitignore", "keep.global", "build/in"}

    git(root, "rm", "--cached", "build/in")
    git(root, "add", "-f", "a.local")
    assert covered(history, "two") == {".gitignore", "keep.global", "a.local"}

    write(root, {".gitignore": "keep.*\n"})
    assert covered(history, "three") == {".gitignore", "a.local", "build/in", "build/out"}


def test_a_tracked_file_that_is_ignored_is_covered_again_when_it_returns(history, root):
    write(root, {".gitignore": "out/", "out/a": ""})
    git(root, "init")
    git(root, "add", "-f", "out/a")
    assert "out/a" in covered(history, "there")
    shutil.rmtree(root / "out")
    assert "out/a" not in covered(history, "gone")
    write(root, {"out/a": ""})
    assert "out/a" in covered(history, "back")


def test_a_plain_folder_honours_the_default_excludes_file(history, root, paths):
    write(paths.config.parent, {"git/ignore": "*.swp\n"})
    write(root, {"a": "", "a.swp": ""})
    assert covered(history) == {"a"}


def test_a_worktree_shares_its_repositorys_excludes(database, paths, root):
    git(root, "init")
    git(root, "commit", "--allow-empty", "-m", "first")
    git(root, "worktree", "add", "../tree")
    write(root, {".git/info/exclude": "*.local\n", "../tree/a": "", "../tree/a.local": ""})
    assert covered(CheckpointHistory.of(database, paths, root / "../tree")) == {"a"}


def test_edits_that_keep_size_and_time_are_seen_within_one_tick(history, root):
    for number in range(1, 5):
        write(root, {"a": str(number)})
        os.utime(root / "a", (1, 1))
        assert (
            history.objects.read(f"{history.take(f'n{number}').snapshot}:files/a") == b"%d" % number
        )


def test_a_large_scan_in_its_own_process_is_as_exact(history, root, mocker):
    write(root, {f"d{number % 7}/{number}": str(number % 5) for number in range(520)})
    (root / "d0/0").chmod(0o600)
    (root / "link").symlink_to("d0")
    in_process = mocker.spy(scan, "update_index")
    before, first = state(root), history.take("first")
    assert not in_process.called
    times = (root / "d1/1").stat()
    write(root, {"d1/1": "x"})
    os.utime(root / "d1/1", ns=(times.st_atime_ns, times.st_mtime_ns))
    shutil.rmtree(root / "d0")
    revert(history, first)
    assert state(root) == before


def test_a_file_that_vanishes_during_the_scan_is_no_failure(history, root, mocker):
    write(root, {"stays": "", "goes": ""})
    update = scan.update_index

    def vanish_first(*arguments):
        (root / "goes").unlink(missing_ok=True)
        update(*arguments)

    mocker.patch.object(scan, "update_index", vanish_first)
    assert covered(history) == {"stays"}


@pytest.mark.parametrize("pattern", ["index-*", "cache.json"])
def test_a_damaged_cache_is_rebuilt(history, root, pattern):
    write(root, {"a": "1"})
    history.take("first")
    [damaged] = history.objects.folder.glob(pattern)
    damaged.write_bytes(b"damaged" * 20)
    write(root, {"b": "2"})
    assert covered(history) == {"a", "b"}


def test_termdecks_own_data_is_left_out(database, paths):
    around = CheckpointHistory.of(database, paths, paths.data.parent)
    write(around.root, {"mine": ""})
    assert covered(around) == {"mine"}


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        (CheckpointLimits(files=3), "more than 3 files"),
        (CheckpointLimits(total_bytes=35), "over 35 bytes"),
    ],
)
def test_a_tree_that_outgrows_a_limit_is_skipped_until_it_shrinks(history, root, limits, reason):
    history = replace(history, limits=limits)
    for round_ in "123":
        write(root, dict.fromkeys("abc", round_ * 10))
        history.take(f"fits {round_}")
    write(root, {"d": "0123456789"})
    with pytest.raises(WorkspaceSkipped, match=reason):
        history.take("too much")
    assert reason in history.skip_reason()
    (root / "a").unlink()
    assert covered(history) == {"b", "c", "d"}
    assert history.skip_reason() == ""


def test_a_vast_tree_is_refused_before_anything_is_copied(history, root):
    write(root, {f"d/{number}": str(number) for number in range(600)})
    with pytest.raises(WorkspaceSkipped, match="more than 550 files"):
        replace(history, limits=CheckpointLimits(files=550)).take("vast")
    assert not any((history.objects.folder / "objects").iterdir())


def test_home_and_what_holds_it_are_skipped(database, paths, home):
    for folder in (home, home.parent, Path("/")):
        history = CheckpointHistory.of(database, paths, folder)
        with pytest.raises(WorkspaceSkipped):
            history.take("everything")
        assert "home folder" in history.skip_reason()


def test_missing_git_and_a_deleted_folder_are_named(history, root, monkeypatch):
    with monkeypatch.context() as without_git, pytest.raises(GitMissing, match="install git"):
        without_git.setenv("PATH", str(root))
        history.take("one")
    root.rmdir()
    with pytest.raises(FolderMissing, match="does not exist"):
        history.take("one")


def test_names_and_numbers_find_checkpoints(history):
    taken = history.take("before the parser")
    assert history.resolve("before the parser") == history.resolve("1") == taken
    with pytest.raises(UnknownCheckpoint, match="did you mean before the parser"):
        history.resolve("before parser")
    for missing in ("2", "9" * 40, "", "\udcff"):
        with pytest.raises(UnknownCheckpoint):
            history.resolve(missing)
    with pytest.raises(CheckpointError, match="already named"):
        history.take("before the parser")
    for bad in ("", "12", "a\nb", "\x1b[2J", "x" * 101):
        with pytest.raises(UsageError):
            history.take(bad)


def test_threads_take_turns(history, root):
    def take(name):
        write(root, {name: name})
        try:
            return name in covered(history, name)
        finally:
            history.database.close()

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(take, "abcd"))
    assert [each.number for each in history.checkpoints()] == [4, 3, 2, 1]
