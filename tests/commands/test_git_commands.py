import os
import shutil
import subprocess

import pytest

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.core.errors import TermdeckError
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from tests.checkpoints.trees import git, turn, write
from tests.workspace.changed_files import LINES, ODD_NAMES, commit, repository, run

TWO_HUNKS = LINES.replace("line 2\n", "two\nand a half\n").replace("line 39\n", "late\n")


@pytest.fixture
def root(tmp_path):
    return repository(tmp_path / "shop", {"a.txt": LINES})


def codes(root):
    return {change["path"]: change["code"] for change in run(root, "git status")["changes"]}


def conflicted(root, command):
    git(root, "switch", "-qc", "side")
    commit(root, {"a.txt": "theirs\n", "b.txt": "theirs\n"}, "side")
    git(root, "switch", "-q", "main")
    git(root, "rm", "-q", "a.txt")
    commit(root, {"b.txt": "ours\n"}, "main")
    with pytest.raises(subprocess.CalledProcessError):
        git(root, command, "side")


@pytest.mark.parametrize("name", ODD_NAMES)
def test_hunks_of_any_name(tmp_path, name):
    root = repository(tmp_path / "shop", {name: LINES, "star": "1\n"})
    git(root, "config", "diff.noprefix", "true")
    write(root, {name: TWO_HUNKS, "star": "2\n"})
    first, second = run(root, "git diff", paths=[name])[0]["hunks"]
    run(root, "git stage", paths=[name], hunk=second)
    assert git(root, "show", f":./{name}").decode() == LINES.replace("line 39\n", "late\n")
    with pytest.raises(TermdeckError, match="look at the diff again"):
        run(root, "git stage", paths=[name], hunk=second)
    run(root, "git discard", paths=[name], hunk=first)
    assert codes(root) == {name: "M.", "star": ".M"}
    run(root, "git unstage", paths=[name], hunk="1")
    run(root, "git discard", paths=[name])
    assert codes(root) == {"star": ".M"}


def test_a_hunk_lands_on_its_own_lines_among_identical_ones(tmp_path):
    root = repository(tmp_path / "shop", {"a": "start\r\n" + "same\r\n" * 60 + "end"})
    later = "same\r\n" * 30 + "new\r\n" + "same\r\n" * 30 + "end"
    write(root, {"a": "top\r\n" * 9 + "start\r\n" + later})
    run(root, "git stage", paths=["a"], hunk="2")
    assert git(root, "show", ":a").decode() == "start\r\n" + later


def test_hunks_keep_the_line_ends_that_git_converts(tmp_path):
    def dos(text):
        return text.replace("\n", "\r\n").encode()

    root = repository(tmp_path / "shop", {".gitattributes": "a text eol=crlf", "a": dos(LINES)})
    write(root, {"a": dos(TWO_HUNKS)})
    run(root, "git discard", paths=["a"], hunk="1")
    run(root, "git stage", paths=["a"], hunk="1")
    late = LINES.replace("line 39\n", "late\n")
    assert (git(root, "show", ":a").decode(), (root / "a").read_bytes()) == (late, dos(late))


def test_discarding_can_be_taken_back(root):
    write(root, {"a.txt": TWO_HUNKS, "new/file": "mine"})
    said = run(root, "git discard", paths=["."])
    assert codes(root) == {}
    patches = run(root, "checkpoint diff", checkpoint=said.split()[2], present=True)
    assert {one["path"] for one in patches} == {"a.txt", "new/file"}
    assert "-mine" in patches[1]["patch"]


def test_what_no_checkpoint_can_hold_is_not_discarded(root, paths):
    write(paths.config, {"config.toml": "[checkpoints]\nfile_megabytes = 1\n"})
    write(root, {"big": b"x" * (2 << 20)})
    with pytest.raises(TermdeckError, match="no checkpoint can hold big"):
        run(root, "git discard", paths=["big"])
    assert (root / "big").exists()


def test_reading_never_writes_the_index(root):
    os.utime(root / "a.txt", (1, 1))
    write(root, {"new": "n"})
    before = (root / ".git/index").stat()
    assert [file["path"] for file in run(root, "git diff")] == ["new"]
    assert (root / ".git/index").stat().st_mtime_ns == before.st_mtime_ns


def test_conflicts(root):
    conflicted(root, "merge")
    assert codes(root) == {"a.txt": "DU", "b.txt": "AA"}
    assert "<<<<<<<" in run(root, "git diff", paths=["b.txt"])[0]["patch"]
    with pytest.raises(TermdeckError, match="conflict markers"):
        run(root, "git stage", paths=["."])
    run(root, "git resolve", side="ours", paths=["a.txt"])
    run(root, "git resolve", side="theirs", paths=["b.txt"])
    assert codes(root) == {"b.txt": "M."}
    assert not (root / "a.txt").exists()
    run(root, "git unstage", paths=["."])
    assert run(root, "git status")["operation"] == "merge"


def test_a_rebase_detaches_head(root):
    conflicted(root, "rebase")
    status = run(root, "git status")
    assert (status["operation"], status["branch"]) == ("rebase", "")


def test_no_commits(tmp_path):
    root = repository(tmp_path / "new")
    write(root, {"a": "1\n"})
    run(root, "git stage", paths=["a"], hunk="1")
    assert "+1" in run(root, "git diff", staged=True)[0]["patch"]
    run(root, "git unstage", paths=["a"])
    assert codes(root) == {"a": ".?"}
    assert run(root, "git log") == run(root, "git branches") == run(root, "git stashes") == []


def test_a_submodule_is_staged_but_never_discarded(root):
    inner = repository(root / "lib", {"x": "1"})
    run(root, "git stage", paths=["lib"])
    git(root, "commit", "-qm", "lib")
    commit(inner, {"x": "2"}, "more")
    assert "Subproject commit" in run(root, "git diff")[0]["patch"]
    with pytest.raises(TermdeckError, match="repository of its own"):
        run(root, "git discard", paths=["lib"])


def test_stashes_branches_and_remotes(root):
    write(root, {"new": "n"})
    run(root, "git stash", message="-later")
    assert codes(root) == {}
    [stash] = run(root, "git stashes")
    assert stash["subject"] == "On main: -later"
    assert stash["id"][:12] in run(root, "git drop-stash", stash=stash["id"])
    git(root, "switch", "-qc", "side")
    commit(root, {"b": "b"}, "unmerged")
    git(root, "switch", "-q", "main")
    with pytest.raises(TermdeckError, match="not fully merged"):
        run(root, "git delete-branch", branch="side")
    assert [one["name"] for one in run(root, "git branches")] == ["main", "side"]
    run(root, "git add-remote", name="origin", url="https://me:token@example.invalid/r")
    assert run(root, "git remotes") == [{"name": "origin", "url": "https://example.invalid/r"}]


def test_a_committed_turn_is_not_blamed_for_a_later_edit(root, paths):
    def sessions():
        return [change["sessions"] for change in run(root, "git status")["changes"]]

    turn(
        CheckpointHistory.of(open_database(paths.database, MIGRATIONS), paths, root),
        {"a.txt": "agent\n"},
    )
    assert len(sessions()[0]) == 1
    commit(root, {}, "the agent's")
    write(root, {"a.txt": "by hand\n"})
    os.utime(root / "a.txt", (2**31, 2**31))
    assert sessions() == [[]]


def test_it_says_why_not(root, tmp_path, monkeypatch):
    with pytest.raises(TermdeckError, match="not a git repository"):
        run(tmp_path, "git status")
    with pytest.raises(TermdeckError, match="starts with a dash"):
        run(root, "git log", start="--output=x")
    with pytest.raises(TermdeckError, match="there is no typo"):
        run(root, "git diff", paths=["typo"])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TermdeckError, match="install git"):
        run(root, "git status")
    with pytest.raises(TermdeckError, match="ripgrep or git"):
        run(root, "file search", text="x")
    assert run(root, "file list") == ["a.txt"]
    shutil.rmtree(root)
    with pytest.raises(TermdeckError, match="does not exist"):
        run(root, "git status")
