"""The user's hooks judge each step, and all that lands."""

import pytest

from tests.commands.test_worktrees import finish, refusal, worktree
from tests.plans.driver.running import numbered, states, step
from tests.plans.landing.users import NO_SECRET, ONE_STEP, commit, hook, program, tip
from tests.workspace import checkouts

pytestmark = pytest.mark.slow

CONVENTIONAL = "head -n 1 \"$1\" | grep -qE '^(feat: |Merge branch)' || { echo use feat; exit 1; }"
TIDY = "if grep -q messy a.txt; then sed -i s/messy/tidy/ a.txt; %s; fi"


@pytest.mark.parametrize("in_place", [False, True])
def test_a_step_that_a_hook_refuses_is_retried_with_its_output(repository, in_place):
    plans = repository
    hook(plans, "pre-commit", NO_SECRET)
    hook(plans, "commit-msg", f'{CONVENTIONAL}; echo "Judged: yes" >> "$1"')
    plans.script(
        a="""case $TRY in 1) echo SECRET > a.txt; report;; 2) echo fine > a.txt; report;;
        *) report 'Commit subject: feat: add a';; esac"""
    )
    run = plans.run(ONE_STEP, in_place=in_place)

    assert states(run) == {"a": "completed"}
    assert "pre-commit hook refused the change\n+SECRET" in plans.prompt("a", 2)
    assert "use feat" in plans.prompt("a", 3) and "Commit subject:" in plans.prompt("a")
    message = plans.git("log", "-1", "--format=%B", run["branch"]).strip().splitlines()
    assert (message[0], message[-1]) == ("feat: add a", "Judged: yes")
    assert "SECRET" not in plans.git("log", "-p", run["branch"])


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("then", ["exit 1", "git add a.txt"])
def test_what_a_hook_rewrites_is_checked_and_committed(repository, in_place, then):
    plans = repository
    hook(plans, "pre-commit", TIDY % then)
    plans.script(a="echo messy > a.txt; report", b="echo messy >> a.txt; report")
    run = plans.run(
        numbered(step("a"), "b `accept: grep -q messy a.txt`"), in_place=in_place, attempts=1
    )

    assert states(run) == {"a": "completed", "b": "failed"} and plans.show(run, "a.txt") == "tidy\n"
    assert "hook rewrote a.txt, and then the check" in run["reason"]


def test_huskys_hooks_run_although_a_worktree_lacks_their_folder_or_edits_them(repository):
    plans, husky = repository, repository.folder / ".husky"
    program(husky / "_/pre-commit", 'sh -e "$(dirname "$(dirname "$0")")/pre-commit"')
    (husky / "_/.gitignore").write_text("*")
    program(plans.folder / "node_modules/.bin/scan", NO_SECRET)
    commit(plans, **{".husky/pre-commit": "node_modules/.bin/scan\n"})
    plans.git("config", "core.hooksPath", ".husky/_")
    plans.script(a="echo SECRET > a.txt; echo true > .husky/pre-commit; report")
    run = plans.run(ONE_STEP, attempts=1)
    assert "refused the change\n+SECRET" in run["steps"][0]["history"][0]["failure"]


def test_a_hook_that_asks_or_hangs_does_not_hold_the_run(repository):
    plans = repository
    hook(plans, "pre-commit", "echo Sure?; read answer < /dev/tty || { echo no answer; exit 1; }")
    assert states(plans.run(ONE_STEP, attempts=2)) == {"a": "failed"}
    assert "Sure?\nno answer" in plans.prompt("a", 2)

    hook(plans, "pre-commit", f"trap 'touch {plans.scripts}/tidied' INT; tail -f /dev/null")
    run = plans.run(attempts=1, idle_timeout=1)
    assert "silent for 1 s" in run["steps"][0]["history"][0]["failure"]
    assert (plans.scripts / "tidied").exists()


def test_a_hook_that_cannot_run_stops_the_run_and_costs_no_worker(repository):
    plans = repository
    hook(plans, "pre-commit", "no-such-linter")
    assert "pre-commit hook cannot run" in plans.run(ONE_STEP)["reason"]
    plans.call("resume", no_hooks=True)
    assert states(plans.wait()) == {"a": "completed"} and plans.calls() == ["a"]


@pytest.mark.parametrize("way", ["merge", "squash"])
def test_commits_that_skipped_the_hooks_do_not_land(repository, way):
    plans, termdeck = repository, repository.termdeck
    checkouts.commit(tree := worktree(termdeck, "w"), {"a.txt": "SECRET"})
    hook(plans, "pre-commit", NO_SECRET)
    before = tip(plans)
    assert "pre-commit hook refused the change (+SECRET" in refusal(finish, termdeck, tree, way)

    (tree / "a.txt").write_text("messy")
    hook(plans, "pre-commit", TIDY % "exit 1")
    hook(plans, "commit-msg", CONVENTIONAL)
    assert "--message" in refusal(finish, termdeck, tree, way) and tip(plans) == before
    if way == "merge":
        said = refusal(finish, termdeck, tree, way, message="feat: add a")
        assert "refused the message `change` (use feat); reword that commit, or squash" in said
    finish(termdeck, tree, "squash", message="feat: add a")
    assert plans.git("show", "main:a.txt") == "tidy" and not tree.exists()


@pytest.mark.parametrize("squash", [False, True])
def test_a_merge_takes_what_a_hook_mends_and_passes_the_merge_hooks(repository, squash):
    plans = repository
    plans.script(a="echo messy > a.txt; report 'Commit subject: feat: a'")
    plans.run(ONE_STEP)
    commit(plans, mine="1")
    hook(plans, "pre-commit", TIDY % "exit 1")
    hook(plans, "commit-msg", CONVENTIONAL)
    if not squash:
        gate = hook(plans, "pre-merge-commit", "git rev-parse -q --verify MERGE_HEAD && exit 1")
        assert "pre-merge-commit hook refused" in plans.refusal("merge")
        gate.unlink()
    plans.call("merge", squash=squash, message="feat: a" if squash else None)
    assert (plans.folder / "a.txt").read_text() == "tidy\n"
    assert plans.git("status", "--porcelain") == "" and "already holds" in plans.call("merge")
    assert plans.call("prune") == "1 removed, 0 kept"
