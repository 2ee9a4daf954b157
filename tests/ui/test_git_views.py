from pathlib import Path

import pytest

from tests.checkpoints.trees import git, write
from tests.harness.agents import install_fake, start_agent
from tests.turns.checkpoints.turning import allow_sh, await_turn, history_of
from tests.workspace.changed_files import LINES, commit, repository

pytestmark = pytest.mark.slow


def with_remote(root, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    git(root, "remote", "add", "origin", str(tmp_path / "remote.git"))
    return tmp_path / "remote.git"


def agent_writes(termdeck, name, text):
    agent = start_agent(termdeck, "fake", name=name, worktree=True, tab=True)
    folder = Path(termdeck.session(agent)["cwd"])
    allow_sh(termdeck, agent)
    prompt = f"RUN: sh -c 'cp ~/{name} a.txt'"
    write(Path.home(), {name: text})
    termdeck.call("prompt", session=agent, text=prompt, wait=True)
    await_turn(history_of(termdeck, folder), "cp ~")
    return folder


def test_two_agents_work_is_reviewed_landed_and_pushed(termdeck, tmp_path):
    root = repository(termdeck.folder, {"a.txt": LINES})
    remote = with_remote(root, tmp_path)
    install_fake(termdeck)
    by_ann = LINES.replace("line 2\n", "ann's fix\n")
    ann = agent_writes(termdeck, "ann", by_ann.replace("line 38\n", "debug print\n"))
    bob = agent_writes(termdeck, "bob", LINES.replace("line 2\n", "bob's fix\n"))
    termdeck.new("cat", tab=True)
    console = termdeck.attach()

    console.prefix("g", "5")
    console.see("ann", "bob", "1 uncommitted")
    console.type("/ann\r\r")
    console.until(lambda: any("M a.txt" in row and "ann" in row for row in console.rows))
    console.press("enter")
    console.see("+ ann's fix", "hunk 1 of 2", "by ann")
    console.press("s")
    console.see("file 1 of 2", "debug print")
    console.lose("ann's fix")
    console.press("tab")
    console.see("file 2 of 2", "ann's fix")
    console.type("/a.t\r")
    console.see("file 1 of 2", "debug print")
    console.press("x", "y")
    console.see("file 1 of 1", "staged", "ann's fix")
    console.type("cFix line two\r")
    console.see("committed", "Nothing has changed")
    assert git(ann, "show", "HEAD:a.txt").decode() == by_ann
    console.press("q", "q", "M")
    console.see("Land ann", "ann's fix")
    console.type("my")
    console.see("merged ann into main")

    console.type("/bob\rM")
    console.see("Land bob", "bob's fix")
    console.type("mFix it bob's way\r")
    console.see("Conflict")
    console.press("y")
    console.see("resolve and stage", "merge in progress", "both changed")
    console.press("enter")
    console.see("<<<<<<<", ">>> refs/heads/main", "ann's fix", "bob's fix")
    console.press("o", "y")
    console.see("took ours")
    console.press("q", ">")
    console.see("git continue: done")
    console.lose("merge in progress")
    console.press("q", "M")
    console.see("Land bob")
    console.type("s\r")
    console.see("squashed bob into main", "There are no worktrees")
    assert not ann.exists()
    assert not bob.exists()

    console.press("P")
    console.see("git push: done", "origin/main")
    assert b"bob's fix" in git(remote, "show", "main:a.txt")
    assert git(remote, "log", "--format=%s", "main") == b"Fix it bob's way\nFix line two\nstart\n"


def test_hooks_run_in_a_pane_and_the_other_pages_work(termdeck, tmp_path):
    root = repository(termdeck.folder, {"a.txt": LINES})
    remote = with_remote(root, tmp_path)
    hook = '#!/bin/sh\nprintf "passphrase? "; read word </dev/tty; echo "got $word"; [ $word = ok ]'
    write(root, {".git/hooks/pre-commit": hook, "new.txt": "fresh\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    termdeck.new("cat")
    console = termdeck.attach(size=(80, 24))
    console.prefix("g")
    console.see("? new.txt")
    console.type("zlater\r")
    console.see("Nothing has changed")
    console.press("4", "enter")
    console.see("+ fresh")
    console.press("q", "u")
    console.see("Nothing is stashed")
    console.press("1", "c")
    console.see("nothing is staged")
    console.type("scAdd a file\r")
    console.see("passphrase?")
    console.type("no\r")
    console.see("git commit failed", "got no")
    console.press("q")
    console.see("Add a file")
    console.press("enter")
    console.see("passphrase?")
    console.type("ok\r")
    console.see("committed")
    (root / ".git/hooks/pre-commit").unlink()
    console.type("C again\r")
    console.see("amended")
    console.press("2")
    console.see("Add a file again", "start")
    console.press("down", "enter")
    console.see("+ line 1")
    console.press("q", "3")
    console.type("Ntopic\r")
    console.see("● topic")
    console.press("down", "s")
    console.see("● main")
    for size in ((1, 1), (12, 3), (80, 24)):
        console.resize_deck(*size)

    assert "main -> main" in termdeck.run("git", "push").stdout
    console.type(f"O{remote}\r")
    console.see("Git  remote  main")
    commit(tmp_path / "remote", {"b": "b"}, "from elsewhere")
    git(tmp_path / "remote", "push", "-q")
    console.press("q", "f")
    console.see("↓1")
    console.press("p")
    console.see("git pull: done")
    assert (root / "b").exists()

    git(root, "switch", "-q", "topic")
    commit(root, {"b": "other"}, "clashing")
    console.see("● topic", "clashing")
    console.type("/main\rmy")
    console.see("git merge failed", "CONFLICT")
    console.press("q")
    console.see("merge in progress")
    console.type("<y")
    console.see("git abort: done")
    assert (root / "b").read_text() == "other"
    git(root, "switch", "-q", "--detach")
    console.press("1")
    console.see("detached at")
    console.press("P")
    console.see("HEAD is detached")
    assert [session["name"] for session in termdeck.call("ls")] == ["cat"]


def test_a_git_pane_leaves_no_trace_even_if_the_server_is_replaced(termdeck):
    root = repository(termdeck.folder, {"a.txt": LINES})
    hook = '#!/bin/sh\nprintf "go on? "; read word </dev/tty'
    write(root, {".git/hooks/pre-commit": hook, "a.txt": "changed\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)
    termdeck.new("cat", name="mine")
    console = termdeck.attach()
    console.prefix("g")
    console.see("a.txt")
    console.type("scChange it\r")
    console.see("go on?")
    termdeck.run("server", "restart")
    termdeck.call("send", session="git-commit", text="yes", enter=True)
    console.until(lambda: [one["name"] for one in termdeck.call("ls")] == ["mine"])
    console.lose("git-commit")
    assert termdeck.call("signals") == []
    assert termdeck.json("transcript", "search", "go on") == []
