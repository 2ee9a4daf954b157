"""Where work lands, and what is checked first."""

from pathlib import Path

import pytest

from tests.commands.test_worktrees import finish, refusal, worktree
from tests.harness.product import PROGRAM
from tests.plans.driver.running import numbered, step
from tests.plans.landing.users import ONE_STEP, commit, program, tip
from tests.workspace import checkouts


def project_check(plans, command, setup=""):
    plans.configure(f"[projects.'{plans.folder}']\ncheck = '''{command}'''\nsetup = '{setup}'")


@pytest.mark.slow
def test_a_run_lands_only_if_the_plans_checks_and_the_projects_pass_on_the_merged_tree(repository):
    plans = repository
    plans.run(numbered('a `accept: test -s a.txt && test ! -e poison -a "$TERMDECK_STEP" = s1.1`'))
    commit(plans, poison="", **{".gitignore": "made"})
    assert "fails once it is merged with main" in plans.refusal("merge")

    plans.git("mv", "poison", "bad")
    plans.git("commit", "-qm", "Rename")
    before = tip(plans)
    project_check(plans, "test -e made && ! ls bad", setup="touch made")
    told = plans.termdeck.run("plan", "merge", status=1)
    assert "\nbad\n" in told.stdout and "nothing was merged" in told.stderr
    assert tip(plans) == before and len(plans.git("worktree", "list").splitlines()) == 2

    plans.call("merge", no_check=True)
    assert tip(plans, "main^1") == before and plans.termdeck.call("ls") == []


@pytest.mark.slow
def test_the_checks_see_the_merged_code_and_not_the_checkouts(repository):
    plans = repository
    commit(plans, **{"shop.py": "OPEN = True\n"})
    tree = worktree(plans.termdeck, "w")
    checkouts.commit(tree, {"shop.py": "OPEN = False\n"})
    project_check(plans, 'cd / && python3 -c "import shop; assert shop.OPEN"')
    words = ("worktree", "finish", "w", "--merge")
    told = plans.termdeck.run(*words, status=1, env={"PYTHONPATH": str(plans.folder)})
    assert "AssertionError" in told.stderr and tree.exists()


@pytest.mark.slow
def test_a_branch_that_moves_during_the_checks_is_merged_and_checked_again(repository):
    plans, seen = repository, repository.scripts / "seen"
    plans.run(ONE_STEP)
    mine = f"git -C {plans.folder} -c user.name=T -c user.email=t@example.com"
    move = f"touch {plans.folder}/late; {mine} add late; {mine} commit -qm Late"
    check = f"echo $(ls) >> {seen}; test -e late || {{ {move}; }}"
    project_check(plans, program(plans.scripts / "check", check))
    plans.call("merge")
    assert seen.read_text().splitlines() == ["PLAN.md README a.txt", "PLAN.md README a.txt late"]
    assert plans.git("log", "-1", "--format=%s", "main^1") == "Late\n"


@pytest.mark.slow
@pytest.mark.parametrize("since", ["switched", "renamed", "elsewhere"])
def test_work_lands_on_the_branch_that_it_started_from(repository, since):
    plans, name, other = repository, "main", repository.scripts / "other"
    plans.run(ONE_STEP)
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"})
    plans.git("switch", "-qc", "topic")
    if since == "renamed":
        plans.git("branch", "-m", "main", "between")
        plans.git("branch", "-m", "between", name := "trunk")
    elif since == "elsewhere":
        plans.git("worktree", "add", "-q", other, "main")

    assert plans.call("merge").endswith(f"into {name}")
    assert finish(plans.termdeck, tree, "merge") == f"merged w into {name}"
    assert {"a.txt", "w.txt"} < set(plans.git("ls-tree", "--name-only", name).split())
    assert plans.git("ls-files") == "README\n" and plans.call("prune") == "1 removed, 0 kept"
    assert (other / "w.txt").exists() == (since == "elsewhere")


@pytest.mark.slow
def test_no_branch_is_guessed_when_the_first_is_gone_or_there_was_none(repository):
    plans = repository
    plans.git("switch", "-qc", "topic")
    gone = plans.run(ONE_STEP)["id"]
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"})
    plans.git("switch", "-q", "--detach")
    detached = plans.run(numbered(step("b")))["id"]
    plans.git("switch", "-q", "main")
    plans.git("branch", "-D", "topic")

    assert "no branch `topic`" in plans.refusal("merge", run=gone)
    assert "no branch `topic`" in refusal(finish, plans.termdeck, tree, "merge")
    console = plans.termdeck.console([PROGRAM, "plan", "merge", detached], size=(200, 10))
    console.see("began at a detached HEAD. Land it on")
    console.type("main\r")
    console.see("into main")
    assert plans.git("ls-files").split() == ["PLAN.md", "README", "b.txt"]


@pytest.mark.slow
def test_the_base_stays_the_first_parent_after_an_update(repository):
    plans = repository
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"})
    commit(plans, mine="1")
    before = tip(plans)
    plans.termdeck.call("worktree update", worktree="w")
    finish(plans.termdeck, tree, "merge")
    assert tip(plans, "main^1") == before

    plans.git("config", "merge.ff", "false")
    plans.run(ONE_STEP)
    plans.call("merge")
    assert len(plans.git("log", "-1", "--format=%P").split()) == 2


@pytest.mark.slow
def test_a_partial_run_asks_and_only_its_finished_steps_are_checked(repository):
    plans = repository
    plans.script(b="report")
    run = plans.run(numbered(step("a"), step("b")), attempts=1)
    assert "has 1 of 2 steps done; --partial" in plans.refusal("merge")
    assert "has ended, so there is nothing to pause" in plans.refusal("pause")
    assert "--partial" in refusal(finish, plans.termdeck, run["worktree"], "merge")
    console = plans.termdeck.console([PROGRAM, "plan", "merge"], size=(200, 10))
    console.see("Land it as it is?")
    console.type("y\r")
    console.see("into main")
    assert (plans.folder / "a.txt").exists()


@pytest.mark.slow
def test_a_plan_that_the_user_has_since_committed_keeps_their_words_and_gets_its_ticks(repository):
    plans, box = repository, f"- [ ] {step('a')}\n"
    plans.run(box)
    commit(plans, **{"PLAN.md": f"# Shop\n\nA later thought.\n\n{box}"})
    plans.call("merge")
    assert (plans.folder / "PLAN.md").read_text() == f"# Shop\n\nA later thought.\n\n{box}".replace(
        "[ ]", "[x]"
    )


@pytest.mark.slow
def test_a_squash_keeps_what_tells_a_plan_of_its_merged_steps(repository):
    repository.run(ONE_STEP)
    repository.call("merge", squash=True, message="Add a")
    assert repository.git("log", "-1", "--format=%B").startswith("Add a\n\nTermdeck-Step: ")


@pytest.mark.slow
def test_packages_installed_for_the_work_serve_a_project_with_no_setup(repository):
    plans = repository
    commit(plans, **{"package.json": "{}", ".gitignore": "node_modules\nbuild\ndist\n"})
    checkouts.commit(tree := worktree(plans.termdeck, "w"), {"w.txt": "w"})
    for name in ("node_modules/tool/index.js", "tools/build/release.sh", "dist/notes"):
        Path(tree, name).parent.mkdir(parents=True)
        Path(tree, name).write_text(name)
    project_check(plans, "test -e node_modules/tool/index.js -a ! -e dist")
    told = finish(plans.termdeck, tree, "merge")
    assert "trashed 2 ignored files (dist, tools/build)" in told
    assert "deleted 1 build folder (node_modules)" in told


@pytest.mark.slow
def test_a_run_with_no_review_asks_before_removed_tests_land(plans):
    plans.init(**{"test_shop.py": "assert 4\n"})
    plans.script(a="echo a > a.txt; : > test_shop.py; report")
    assert not plans.run(ONE_STEP, no_review=True)["shortfall"]
    assert "test_shop.py lost 1 line" in plans.refusal("merge")
    assert "merged" in plans.call("merge", partial=True)


def test_a_run_that_did_nothing_is_not_said_to_have_landed(repository):
    repository.script(a="report FAILED")
    repository.run(ONE_STEP, attempts=1)
    assert "0 of 1 steps done, so there is nothing to merge" in repository.refusal("merge")


@pytest.mark.slow
def test_a_script_that_reads_the_step_checks_each_step_on_the_merged_tree(repository):
    plans, seen = repository, repository.scripts / "seen"
    commit(plans, **{"check.sh": f'echo "$TERMDECK_STEP/$TERMDECK_ATTEMPT" >> {seen}'})
    plans.run(numbered(step("a"), step("b")), check=["sh check.sh"])
    seen.unlink()
    plans.call("merge")
    assert seen.read_text().split() == ["s1.1/1", "s1.2/1"]
