"""Merging a run's branch, and clearing the run away."""

import re
import shutil
from pathlib import Path

import pytest

from tests.harness.product import PROGRAM
from tests.plans.driver.running import numbered, step

pytestmark = pytest.mark.slow

BOX = f"- [ ] {step('a')}\n"


def traces(plans, run):
    folders = (Path(run["folder"]), Path(run["worktree"]).parent)
    in_git = plans.git("for-each-ref") + plans.git("worktree", "list")
    return [*filter(Path.exists, folders), *re.findall(f".*{run['id']}.*", in_git)]


def test_a_plan_that_was_never_committed_is_merged_and_its_run_is_pruned(plans):
    plans.init()
    run, plan = plans.run(BOX), plans.folder / "PLAN.md"
    written = plan.read_text()
    assert plans.call("prune") == "0 removed, 1 kept"

    for path, text in ((plan, f"{written}A new thought.\n"), (plans.folder / "a.txt", "mine")):
        path.write_text(text)
        before = plans.git("status", "--porcelain"), plan.read_text()
        assert path.name in plans.refusal("merge")
        assert (plans.git("status", "--porcelain"), plan.read_text()) == before
        plan.write_text(written)
        plans.git("add", "PLAN.md")
    path.unlink()

    assert plans.call("merge", squash=True) == f"squashed {run['branch']} into main"
    assert plan.read_text() == written.replace("[ ]", "[x]") and path.read_text() == "a\n"
    assert plans.git("status", "--porcelain") == "" and "already holds" in plans.call("merge")
    assert plans.call("prune") == "1 removed, 0 kept"
    assert traces(plans, run) == [] and plans.call("list") == []


def test_a_run_is_removed_only_with_a_yes_to_exactly_what_is_lost(plans):
    plans.init()
    plans.script(b="await go; echo half > half.txt; report")
    id = plans.start(numbered(step("a"), step("b")), attempts=1)
    assert "under way" in plans.refusal("remove", run=id)
    plans.release()
    run = plans.wait()
    assert "plan retry" in plans.refusal("resume")
    (plans.folder / "a.txt").write_text("mine")
    plans.git("add", "-A")
    plans.git("commit", "-qm", "Mine")
    assert "conflicts with main in a.txt; `git merge" in plans.refusal("merge")

    told = plans.refusal("remove", run=id)
    assert "1 unmerged commit (a) and the work on 1 unfinished step (s1.2)" in told
    Path(run["worktree"], "notes").write_text("by hand")
    told = plans.refusal("remove", run=id, lose=re.search(r"--lose (\w+)", told)[1])
    assert "1 uncommitted file (notes)" in told and plans.call("prune") == "0 removed, 0 kept"

    console = plans.termdeck.console([PROGRAM, "plan", "remove", id], size=(200, 10))
    console.see("and lose 1 unmerged commit")
    console.type("y\r")
    console.see(f"removed run {id}")
    assert traces(plans, run) == [] and plans.git("log", "--format=%s").split() == ["Mine", "Begin"]


def test_removing_spares_the_users_own_branch_and_names_what_git_has_forgotten(plans):
    plans.init()
    apart, in_place = plans.run(BOX), plans.run(BOX, in_place=True)
    plans.call("remove", run=in_place["id"])
    assert plans.git("log", "--format=%s", "main").split() == ["a", "Begin"]

    shutil.rmtree(plans.folder / ".git")
    assert f"the files in {apart['worktree']}" in plans.refusal("remove", run=apart["id"])


def test_a_run_is_merged_into_a_repository_that_has_no_commit(plans):
    plans.git("init", "-q")
    plans.run(BOX)
    plans.call("merge")
    assert plans.git("ls-files").split() == ["PLAN.md", "a.txt"]
