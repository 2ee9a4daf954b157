import os
import re
import shutil
from pathlib import Path

import pytest

from termdeck.core.errors import TermdeckError
from tests.harness.agents import await_request, install_fake
from tests.harness.waiting import until
from tests.workspace.changed_files import run
from tests.workspace.checkouts import commit, git, repository

pytestmark = pytest.mark.slow

ODD = os.fsdecode(b"-odd \n\xe5\xba\x97\xff")


def worktree(termdeck, name):
    """A session that has ended, so that nothing in its folder is busy."""
    session = termdeck.new("true", name=name, worktree=True)
    termdeck.await_state(session, "exited")
    return Path(termdeck.session(session)["cwd"])


def finish(termdeck, tree, way, **more):
    return termdeck.call("worktree finish", worktree=str(tree), **{way: True}, **more)


def refusal(action, *arguments, **options):
    with pytest.raises(TermdeckError) as raised:
        action(*arguments, **options)
    return str(raised.value)


def test_a_worktree_stays_while_an_agent_from_a_shell_elsewhere_waits_in_it(termdeck):
    repository(termdeck.folder)
    program, tree, shell = install_fake(termdeck), worktree(termdeck, "job"), termdeck.new()
    line = f"(cd {tree} && exec {program} --mode ask 'RUN: touch made')"
    termdeck.call("send", session=shell, text=line, enter=True)
    await_request(termdeck, shell)
    assert "is waiting for you" in refusal(termdeck.call, "worktree remove", worktree=str(tree))
    assert tree.exists()


def test_a_worktree_gets_included_files_and_its_setup(termdeck):
    shop = repository(termdeck.folder, {".gitignore": ".env\ncache/\n", "src/a": "1"})
    (shop / ".worktreeinclude").write_bytes(".env\r\nloose\r\n".encode("utf-8-sig"))
    (shop / "cache").mkdir()
    for name in (".env", "loose", "cache/big"):
        (shop / name).write_text(name)
    before = git(shop, "status", "--porcelain")
    run(shop, "init", setup="cat .env > made")
    session = termdeck.new("cat", "../made", cwd=str(shop / "src"), name="Fix 店/..", worktree=True)
    termdeck.await_state(session, "exited")
    tree = Path(termdeck.session(session)["cwd"]).parent
    assert termdeck.session(session)["exit_code"] == 0
    assert {one.name for one in tree.iterdir()} == {".git", ".gitignore", ".env", "src", "made"}
    assert git(tree, "branch", "--show-current") == "termdeck/fix-店"
    assert git(shop, "status", "--porcelain") == before

    (file := shop.parent / "project.toml").write_text('setup = "exit 7"')
    words = ("new", "--worktree", "--project-config-file", file, "--", "echo", "b-e-g-u-n")
    session = termdeck.run(*words).stdout.strip()
    termdeck.see(session, "Setup failed (exit 7)")
    assert "is busy" in refusal(termdeck.call, "worktree remove", worktree=session)
    termdeck.call("send", session=session, enter=True)
    termdeck.see(session, "b-e-g-u-n")
    (project,) = run(shop, "project list")
    assert project["settings"] == {"setup": "cat .env > made"}
    assert {one["project"] for one in termdeck.call("ls")} == {project["id"]}


def test_each_way_to_finish(termdeck):
    shop = repository(termdeck.folder)
    git(shop, "tag", "main")
    merged, squashed, kept = (worktree(termdeck, name) for name in ("m", "s", "k"))
    commit(shop, {"later": "x"})
    (shop / "a.txt").write_text("the user's own edit\n")
    for tree in (merged, squashed, kept):
        commit(tree, {tree.name: "1"})
        (tree / f"{ODD}{tree.name}").write_text("loose")
    assert termdeck.run("worktree", "diff", "m").stdout.count("new file") == 2

    finish(termdeck, merged, "merge", message="Loose")
    assert len(git(shop, "log", "-1", "--format=%P").split()) == 2
    assert git(shop, "log", "--format=%s", "HEAD^2~..HEAD", "^HEAD~") == "Merge termdeck/m\nLoose"
    finish(termdeck, squashed, "squash", message="All of it")
    assert git(shop, "log", "--format=%s", "HEAD~..") == "All of it"
    finish(termdeck, kept, "keep")
    assert git(shop, "show", f"termdeck/k:{ODD}k") == "loose"
    assert set(os.listdir(shop)) == {".git", "a.txt", "later", "m", "s", f"{ODD}m", f"{ODD}s"}
    assert git(shop, "status", "--porcelain") == " M a.txt"
    assert git(shop, "branch", "--format=%(refname:lstrip=2)").split() == ["main", "termdeck/k"]
    assert termdeck.call("ls") == run(shop, "worktree list") == []


def test_nothing_is_lost_without_a_yes_to_that_very_loss(termdeck):
    shop = repository(termdeck.folder)
    tree = worktree(termdeck, "w")
    commit(tree, {"a.txt": "two\n"}, "Precious")
    (tree / "notes").write_text("x")
    said = refusal(termdeck.call, "worktree remove", worktree=str(tree))
    assert "1 uncommitted file (notes) and 1 unmerged commit (Precious)" in said
    (tree / "more").write_text("x")
    stale = re.search(r"--lose (\w+)", said)[1]
    said = refusal(termdeck.call, "worktree remove", worktree=str(tree), lose=stale)
    termdeck.call("worktree remove", worktree="w", lose=re.search(r"--lose (\w+)", said)[1])
    assert not tree.exists()

    tree = worktree(termdeck, "squashed")
    commit(tree, {"a.txt": "two\n"})
    commit(tree, {"a.txt": "three\n"})
    git(shop, "merge", "--squash", "termdeck/squashed")
    commit(shop, {})
    commit(shop, {"a.txt": "four\n"})
    gone = worktree(termdeck, "gone")
    commit(gone, {"g": "1"}, "Orphan")
    shutil.rmtree(gone)
    states = {one["name"]: one["state"] for one in run(shop, "worktree list")}
    assert states == {"squashed": "nothing to merge", "gone": "folder gone, 1 unmerged"}
    termdeck.call("worktree remove", worktree=str(tree))
    assert "Orphan" in refusal(termdeck.call, "worktree remove", worktree=str(gone))
    finish(termdeck, gone, "merge")
    assert (shop / "g").exists()

    tree = worktree(termdeck, "nested")
    repository(tree / "inner")
    assert "unpushed submodule (inner)" in refusal(finish, termdeck, tree, "merge")
    assert (tree / "inner/a.txt").exists()


def test_a_conflict_changes_nothing_until_it_is_resolved(termdeck):
    shop = repository(termdeck.folder)
    tree = worktree(termdeck, "w")
    commit(tree, {"a.txt": "theirs\n"})
    (shop / "a.txt").write_text("ours\n")
    assert "nothing was merged" in refusal(finish, termdeck, tree, "merge")
    commit(shop, {"only-main": "1"})
    assert "conflicts with main in a.txt" in refusal(finish, termdeck, tree, "merge")
    assert (git(shop, "status", "--porcelain"), (shop / "a.txt").read_text()) == ("", "ours\n")
    assert "a.txt" in termdeck.call("worktree update", worktree=str(tree))
    assert "merge is under way" in refusal(finish, termdeck, tree, "merge")
    (tree / "a.txt").write_text("both\n")
    git(tree, "add", "a.txt")
    (file,) = run(tree, "worktree diff")
    assert file["patch"].endswith("-ours\n+both\n")
    moved = shop.rename(shop.with_name("moved"))
    termdeck.run("worktree", "finish", "w", "--merge", cwd=moved)
    assert (moved / "a.txt").read_text() == "both\n"


def test_an_unfit_repository_says_why(termdeck):
    shop = termdeck.folder
    assert "git init" in refusal(termdeck.new, worktree=True)
    git(shop, "init", "-qb", "main")
    assert "make the first one" in refusal(termdeck.new, worktree=True)
    commit(shop, {"a": "1"})
    assert "nobody" in refusal(termdeck.new, worktree=True, agent="nobody")
    assert git(shop, "branch") == "* main"
    git(shop, "checkout", "-q", "--detach")
    tree = worktree(termdeck, "w")
    commit(tree, {"b": "2"})
    assert "--into BRANCH" in refusal(finish, termdeck, tree, "merge")
    git(shop, "rebase", "--root", "--exec", "false", check=False)
    assert "rebase is under way" in refusal(finish, termdeck, tree, "merge", into="main")
    git(shop, "rebase", "--abort")
    assert "no branch" in refusal(finish, termdeck, tree, "merge", into="main~0")
    finish(termdeck, tree, "merge", into="main")
    assert git(shop, "show", "main:b") == "2"


def test_a_fork_carries_uncommitted_changes(termdeck):
    shop = repository(termdeck.folder, {"edited": "1", "staged": "1", "deleted": "1"})
    termdeck.configure(
        '[agents.twin]\nprogram = "sh"\nstart = ["-c", "read x", "{new}"]\n'
        'resume = ["-c", "read x", "{conversation}"]\nfork = ["-c", "read x", "{conversation}"]'
    )
    source = termdeck.new(agent="twin", name="t")
    for name in ("edited", "staged", ODD):
        (shop / name).write_text("2")
    (shop / "deleted").unlink()
    git(shop, "add", "staged")
    status = git(shop, "status", "--porcelain")
    until(lambda: termdeck.session(source)["conversation"])
    copy = termdeck.session(termdeck.call("fork", session=source, worktree=True))
    assert copy["cwd"] != str(shop)
    assert git(copy["cwd"], "status", "--porcelain") == git(shop, "status", "--porcelain") == status
    termdeck.configure(
        termdeck.paths.config_file.read_text() + '\n[agents.opencode]\nprogram = "true"'
    )
    termdeck.call("server reload")
    bound = termdeck.new(agent="opencode")
    assert "original folder" in refusal(termdeck.call, "fork", session=bound, worktree=True)
    clean = termdeck.session(termdeck.call("fork", session=source, worktree=True, clean=True))
    assert git(clean["cwd"], "status", "--porcelain") == ""


def test_files_that_git_does_not_see_go_to_the_trash(termdeck):
    ignored = ".env\nsame\nnotes/\n__pycache__/\n*odd*\n"
    shop = repository(termdeck.folder, {".gitignore": ignored, "local.ini": "1"})
    for name, text in ((".worktreeinclude", ".env\nsame"), (".env", "A=1"), ("same", "x")):
        (shop / name).write_text(text)
    tree = worktree(termdeck, "w")
    commit(tree, {"work": "1"})
    git(tree, "update-index", "--skip-worktree", "local.ini")
    own = {".env": "A=2", "notes/plan": "mine", "local.ini": "2", ODD: "odd"}
    for name, text in (own | {"src/__pycache__/a.pyc": ""}).items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)
    said = finish(termdeck, tree, "merge")
    assert "4 ignored files" in said and ".env" in said and "1 build folder" in said
    assert not tree.exists() and (shop / ".env").read_text() == "A=1"
    run(shop.parent, "file restore", item=re.search(r"file restore (\w+)", said)[1])
    back = shop / "w-ignored"
    files = (one for one in back.rglob("*") if one.is_file())
    assert {str(one.relative_to(back)): one.read_text() for one in files} == own

    assert termdeck.call("worktree remove", worktree=str(worktree(termdeck, "v"))) == "removed v"
    (worktree(termdeck, "u") / ".env").write_text("A=3")
    assert "1 ignored file (.env)" in termdeck.run("worktree", "remove", "u").stdout
    run(shop, "file restore", item="u-ignored")
    assert (shop / "u-ignored/.env").read_text() == "A=3"


def test_an_agent_typed_into_a_shell_forks_into_a_worktree(termdeck):
    shop, program = repository(termdeck.folder, {"api/a": "1"}), install_fake(termdeck)
    shell = termdeck.new()
    termdeck.call("send", session=shell, text=f"cd api && {program} 'SAY: by hand'", enter=True)
    termdeck.see(shell, "fake: by hand")
    until(lambda: termdeck.session(shell)["conversation"])
    (shop / "api/a").write_text("2")
    copy = termdeck.call("fork", session=shell, worktree=True)
    termdeck.see(copy, "fake: by hand")
    folder = Path(termdeck.session(copy)["cwd"])
    assert folder.name == "api" and not folder.is_relative_to(shop)
    assert (folder / "a").read_text() == "2"


def test_no_merge_overwrites_an_ignored_file(termdeck):
    shop = repository(termdeck.folder, {".gitignore": ".env\n"})
    tree = worktree(termdeck, "w")
    git(shop, "branch", "behind")
    commit(tree, {"work": "1"})
    (shop / ".env").write_text("committed")
    git(shop, "add", "--force", ".env")
    commit(shop, {})
    git(shop, "switch", "-q", "behind")
    git(shop, "branch", "--set-upstream-to=main")
    for checkout in (shop, tree):
        (checkout / ".env").write_text("mine")
    assert "ignored .env" in refusal(termdeck.call, "worktree update", worktree=str(tree))
    assert "overwritten" in refusal(termdeck.call, "git pull", workspace=str(shop))
    commit(shop, {"diverged": "1"})
    main = {"branch": "main", "workspace": str(shop)}
    assert "ignored .env" in refusal(termdeck.call, "git merge", **main)
    assert (shop / ".env").read_text() == (tree / ".env").read_text() == "mine"
    (shop / ".env").unlink()
    git(shop, "config", "user.name", "test")
    git(shop, "config", "user.email", "test@example.com")
    termdeck.call("git merge", **main)
    assert (shop / ".env").read_text() == "committed"
