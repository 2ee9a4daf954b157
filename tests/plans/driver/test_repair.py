"""`plan retry` and `plan resume` take up the user's edits and new options."""

from pathlib import Path

import pytest

from tests.harness.product import PROGRAM
from tests.plans.driver.running import bullets, by_title, numbered, states, step

pytestmark = pytest.mark.slow

MISTYPED = "b `accept: test -s bb.txt`"
PLACES = pytest.mark.parametrize("in_place", [False, True], ids=["on a branch", "in place"])


def ids(run):
    return {name: one["id"] for name, one in by_title(run).items()}


def edit(plans, old, new):
    path = plans.folder / "PLAN.md"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@PLACES
@pytest.mark.parametrize("command", ["retry", "resume"])
def test_a_corrected_check_is_shown_and_used(repository, command, in_place):
    plans = repository
    text = f"- [ ] {step('a')}\n- [ ] {MISTYPED}\n"
    assert states(plans.run(text, attempts=1, in_place=in_place))["b"] == "failed"
    edit(plans, "bb.txt", "b.txt")
    told = plans.call(command)
    run = plans.wait()
    assert told.splitlines() == [
        f"retrying s1.2 of run {run['id']}, with 1 step left",
        "What changed:",
        "  s1.2: the check `test -s bb.txt` is now `test -s b.txt`",
    ]
    assert not run["shortfall"] and plans.calls()[:3] == ["a", "b", "b"]
    ticked = Path(run["worktree"], "PLAN.md").read_text()
    assert f"- [x] {step('a')}\n- [x] {step('b')}" in ticked


@PLACES
def test_a_check_that_cannot_run_is_corrected_and_the_run_resumed(repository, in_place):
    plans = repository
    run = plans.run(numbered("a `accept: tesst -s a.txt`"), in_place=in_place)
    assert "cannot run" in run["reason"]
    edit(plans, "tesst", "test")
    assert "is now `test -s a.txt`" in plans.call("resume")
    assert not plans.wait()["shortfall"] and plans.calls() == ["a"]


def test_a_run_that_waits_at_a_gate_takes_edits(repository, termdeck):
    plans = repository
    gated = [step("a", "[approval]"), step("b", "[approval]")]
    plans.start(numbered(*gated))
    plans.until(lambda run: run["status"] == "input-required")
    plans.write(numbered(step("first"), step("a"), gated[1]))
    assert "takes them up" in plans.call("approve", step="s1.2")
    assert "s1.1: it no longer waits for approval" in plans.call("resume")
    assert not plans.wait()["shortfall"] and plans.calls() == ["first", "a", "b"]
    assert termdeck.call("signals", pending=True) == []


def test_a_corrected_check_of_a_done_step_must_hold_at_the_end(repository):
    plans = repository
    plans.script(a="echo $TRY >> a.txt; report")
    plans.run(numbered(step("a"), step("b")))
    edit(plans, "test -s a.txt", "grep -q 2 a.txt")
    plans.call("resume")
    assert not plans.wait()["shortfall"] and plans.calls() == ["a", "b", "a"]


def test_steps_are_added_removed_and_moved_and_keep_their_ids(repository, termdeck):
    plans = repository
    plans.script(bad="echo half > bad.txt; report FAILED")
    plans.run(numbered(step("a"), step("bad"), step("c"), step("d"), step("e")), attempts=1)
    plans.write(numbered("first `accept-file: first.txt`", step("a"), step("d"), step("c")))
    changes = [line.strip() for line in plans.call("resume").splitlines()[2:]]
    assert changes == [
        "added s1.1a: first",
        "removed s1.2: bad",
        "removed s1.5: e",
        "the order is now s1.4, s1.3",
    ]
    run = plans.wait()
    assert ids(run) == {"first": "s1.1a", "a": "s1.1", "d": "s1.4", "c": "s1.3"}
    assert plans.calls() == ["a", "bad", "first", "d", "c"] and not run["shortfall"]
    assert "bad.txt" not in plans.files(run)
    termdeck.kill_server()
    assert plans.call("report")["changes"] == changes and ids(plans.wait()) == ids(run)
    assert "nothing to resume" in plans.refusal("resume")


def test_a_completed_run_takes_new_steps_and_does_a_reworded_one_again(repository):
    plans = repository
    plans.run(numbered(step("a"), step("b"), step("c")))
    twice = "b twice `accept: test $(wc -l < b.txt) = 2`"
    plans.write(numbered(step("a"), twice, "new `accept-file: new.txt`"))
    told = plans.call("resume")
    assert "will be done again" in told and "c; it is done, so its work stays" in told
    run = plans.wait()
    assert plans.calls() == ["a", "b", "c", "b", "new"] and not run["shortfall"]
    assert "c.txt" in plans.files(run)


def test_edits_are_taken_up_while_other_steps_run(repository):
    plans = repository
    plans.script(a="await go; echo a > a.txt; report")
    plans.start(bullets(step("a"), MISTYPED), attempts=1)
    plans.until(lambda run: states(run)["b"] == "failed")
    plans.write(bullets("new `accept-file: new.txt`", step("b"), step("a")))
    assert "while a worker was running" in plans.refusal("retry")
    plans.call("retry", edits="take")
    plans.until(lambda run: run["done"] == 2)
    plans.release()
    assert not plans.wait()["shortfall"] and sorted(plans.calls()) == ["a", "b", "b", "new"]


@PLACES
def test_a_workers_edit_of_its_plan_is_never_taken_up(repository, in_place):
    plans = repository
    plans.script(b="sed -i 's/test -s bb.txt/true/' PLAN.md; echo b > b.txt; report")
    plans.run(numbered(MISTYPED), attempts=1, in_place=in_place)
    assert "changed" not in plans.call("retry")
    assert states(plans.wait()) == {"b": "failed"}


@PLACES
def test_an_edit_that_a_worker_gets_past_the_driver_needs_the_users_word(repository, in_place):
    plans = repository
    weaken = f"sed -i '/^2/d' {plans.folder}/PLAN.md"
    plans.script(a=f'echo "{weaken}; false" > check.sh; report')
    (plans.folder / "check.sh").write_text("false\n")
    plans.git("add", "check.sh")
    plans.git("commit", "-qm", "Check")
    plans.run(numbered("a `accept: sh check.sh`", step("hard")), attempts=1, in_place=in_place)
    edit(plans, "# Shop", "# Store")
    refusal = plans.refusal("retry")
    assert "removed s1.2: hard" in refusal and "Store" not in refusal
    plans.call("retry", edits="ignore")
    assert states(plans.wait()) == {"a": "failed", "hard": "submitted"}


def test_a_worker_cannot_repair_its_own_run(repository):
    plans = repository
    asking = f'{PROGRAM} plan resume $TERMDECK_RUN --check true 2> "$HERE/said"'
    plans.script(a=f"{asking}; echo a > a.txt; report")
    assert plans.run(numbered(step("a")))["changes"] == []
    assert "cannot change its own run" in (plans.scripts / "said").read_text()


def test_an_edit_in_the_stopped_runs_worktree_counts_and_a_broken_plan_changes_nothing(repository):
    plans = repository
    run = plans.run(numbered(MISTYPED), attempts=1)
    good = (plans.folder / "PLAN.md").read_text()
    plans.write("")
    assert "--edits ignore" in plans.refusal("retry") and plans.status() == run
    (plans.folder / "PLAN.md").write_text(good)
    Path(run["worktree"], "PLAN.md").write_text(good.replace("bb.txt", "b.txt"))
    assert "is now `test -s b.txt`" in plans.call("retry")
    assert not plans.wait()["shortfall"]


def test_retry_takes_another_worker_and_other_options(repository, termdeck):
    plans = repository
    run = plans.run(numbered(step("a")), attempts=1, agent_command="exit 3", check=["false"])
    assert "nosuch" in plans.refusal("retry", agent="nosuch") and plans.status() == run
    asked = {"agent_command": plans.worker, "permission": "full", "allow": ["npm ci"]}
    told = plans.call("retry", check=["test -e README"], **asked)
    for change in (
        "not `exit 3`",
        "--permission is now full, not edits",
        "`npm ci` is now allowed",
    ):
        assert change in told
    assert not plans.wait()["shortfall"] and plans.calls() == ["a"]


def test_retry_does_an_unverified_step_again(repository):
    plans = repository
    assert states(plans.run(numbered("a", step("b")), no_review=True))["a"] == "unverified"
    plans.script(reviewer="report REVIEW_PASS")
    assert "--no-review is now off" in plans.call("retry", review_command=plans.worker)
    assert set(states(plans.wait()).values()) == {"completed"}
    assert plans.calls() == ["a", "b", "a", "reviewer"]


def test_every_steering_command_says_what_it_did(repository):
    plans = repository
    plans.script(a="await never")
    id = plans.start(numbered(step("a"), step("b", "[approval]")))
    plans.await_call("a")
    for command, arguments, said in (
        ("note", {"text": "Be brief"}, "will read the note"),
        ("note", {"clear": True}, "dropped 1 note"),
        ("pause", {}, "once the work on s1.1 has ended"),
        ("approve", {"step": "s1.2"}, "the run is paused"),
        ("cancel", {}, "ended the work on s1.1"),
        ("skip", {"step": "s1.1"}, "skipped s1.1"),
        ("resume", {}, "with 1 step left"),
    ):
        done = plans.termdeck.run(
            "plan", command, *(f"--{k}" if v is True else v for k, v in arguments.items())
        )
        assert said in done.stdout and id in done.stdout


@pytest.mark.parametrize("squash", [False, True], ids=["merged", "squashed"])
def test_merged_steps_are_not_done_again(repository, squash):
    plans = repository
    plans.write(numbered(step("a"), step("b")))
    plans.git("add", "-A")
    plans.git("commit", "-qm", "Plan")
    first = plans.run()
    assert not any(one["done"] for one in plans.call("run", **dry(plans))["steps"])
    plans.call("merge", squash=squash)
    plans.call("remove", run=first["id"])
    plans.write(numbered(step("new"), step("a"), step("b"), step("c")))
    started = plans.call("run", file="PLAN.md", agent_command=plans.worker)
    assert "s1.2, s1.3 were done by an earlier run" in started["warnings"][0]
    assert not plans.wait()["shortfall"] and plans.calls() == ["a", "b", "new", "c"]
    assert not any(one["done"] for one in plans.call("run", again=True, **dry(plans))["steps"])


def test_a_step_that_was_reverted_or_changed_is_done_again(repository):
    plans = repository
    plans.run(numbered(step("a"), step("b"), step("c")), in_place=True)
    plans.git("revert", "--no-edit", "HEAD")
    edit(plans, "1. a", "1. a, better")
    assert [one["done"] for one in plans.call("run", **dry(plans))["steps"]] == [False, True, False]


@pytest.mark.parametrize("ignored", [False, True], ids=["unticked", "ignored"])
def test_a_box_decides_unless_no_merge_can_tick_it(plans, ignored):
    plans.init(**{".gitignore": "PLAN.md\n" if ignored else ""})
    plans.run(f"- [ ] {step('a')}\n")
    plans.call("merge")
    plans.write(f"- [ ] {step('a')}\n")
    assert plans.call("run", **dry(plans))["steps"][0]["done"] is ignored


def dry(plans):
    return {"file": "PLAN.md", "agent_command": plans.worker, "dry_run": True}
