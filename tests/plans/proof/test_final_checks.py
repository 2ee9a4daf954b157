import pytest

from tests.harness.waiting import until
from tests.plans.driver.running import bullets, by_title, numbered, states, step

pytestmark = pytest.mark.slow

_BREAKS_ONCE = "echo c > c.txt; [ $TRY = 1 ] && rm a.txt || echo a > a.txt; report"


@pytest.mark.parametrize("options", [{}, {"in_place": True}, {"no_commit": True}, {"fan": True}])
def test_the_step_that_broke_an_earlier_check_is_sent_back(repository, options):
    plans = repository
    plans.script(c=_BREAKS_ONCE)
    later = (bullets if options.pop("fan", False) else numbered)(*map(step, "bcde"), heading="Then")
    run = plans.run(numbered(step("a")) + later, attempts=1, **options)

    assert sorted(plans.calls()) == [*"abccde"] and not run["shortfall"]
    assert "it broke step s1.1's check `test -s a.txt`" in plans.prompt("c", 2)
    assert all(one["verified"] for one in run["steps"])


def test_a_step_that_deleted_an_earlier_checks_script_is_sent_back_too(plans):
    plans.init(judge="test -s a.txt\n")
    plans.script(b="echo b > b.txt; [ $TRY = 1 ] && rm judge || git checkout main judge; report")
    run = plans.run(numbered("a `accept: sh judge`", step("b")))
    assert plans.calls() == ["a", "b", "b", "reviewer"] and not run["shortfall"]


def test_a_repair_that_fails_or_is_skipped_leaves_the_broken_step_unverified(repository):
    plans = repository
    plans.script(b="echo b > b.txt; rm -f a.txt; report")
    run = plans.run(numbered(step("a"), step("b"), step("c")), attempts=1, no_review=True)
    assert states(run) == {"a": "unverified", "b": "failed", "c": "completed"}
    assert "`test -s a.txt` fails on the run's tree" in by_title(run)["a"]["activity"]

    plans.call("skip")
    run = plans.wait()
    assert (run["status"], states(run)["a"]) == ("completed", "unverified") and run["shortfall"]


def test_a_repair_does_not_launder_the_doubts_about_the_first_work(plans):
    plans.init(**{"test_old.sh": "true\n"})
    plans.script(c=f"rm -f test_old.sh; {_BREAKS_ONCE}", reviewer="report")
    run = plans.run(numbered(step("a"), step("c")))

    assert states(run) == {"a": "completed", "c": "unverified"}
    told = plans.prompt("reviewer", 2)
    assert "test_old.sh was deleted" in told and "steps/s1.2/1/diff.patch" in told


def test_a_step_done_before_the_run_counts_if_its_check_held_then(plans):
    plans.init(**{"a.txt": "a\n"})
    plans.script(c=_BREAKS_ONCE)
    run = plans.run(f"- [x] {step('a')}\n- [x] {step('gone')}\n- [ ] {step('c')}\n")
    assert plans.calls() == ["c", "c"] and not run["shortfall"]


def held(plans, name):
    """A command that waits, the first time that it runs, until `name` is released."""
    at = f"{plans.scripts}/{name}"
    return f"touch {at}.began; until [ -e {at} ]; do sleep 0.05; done"


def test_a_server_that_is_killed_in_each_stage_loses_nothing(plans, termdeck):
    plans.init(**{".gitignore": "*.log\n", "test_a.sh": "true\n"})
    stages = {
        "before": "test ! -e a.txt -a ! -e b.txt",
        "after": "test -e a.txt -a ! -e b.txt -a ! -e a.log",
        "old": "test -e a.txt && ! grep -q more test_a.sh",
        "final": "test -e c.txt -a ! -e a.txt",
        "search": "test -e b.txt -a ! -e c.txt",
    }
    waits = "".join(f"if {when}; then {held(plans, name)}; fi\n" for name, when in stages.items())
    (plans.scripts / "judge").write_text(f"{waits}test -s a.txt\n")
    plans.script(a="echo a > a.txt; echo > a.log; echo : more >> test_a.sh; report", c=_BREAKS_ONCE)
    plans.start(numbered(f"a `accept: sh {plans.scripts}/judge`", step("b"), step("c")), attempts=1)

    for name in stages:
        until(
            (plans.scripts / f"{name}.began").exists, lambda name=name: f"{name} {plans.status()}"
        )
        termdeck.kill_server()
        termdeck.call("server status")
        plans.release(name)

    run = plans.wait()
    assert plans.calls() == [*"abcc"] and not run["shortfall"]
    assert plans.show(run, "test_a.sh") == "true\n: more\n"
    assert plans.git("status", "--porcelain", "--ignored", cwd=run["worktree"]) == "!! a.log\n"


def test_a_run_that_is_cancelled_in_its_final_checks_is_not_complete(repository):
    plans = repository
    check = f"`accept: if test -e b.txt; then {held(plans, 'go')}; fi`"
    plans.start(numbered(step("a", check), step("b")))
    until((plans.scripts / "go.began").exists)
    plans.call("cancel")
    run = plans.status()
    assert (run["status"], run["done"]) == ("canceled", 2) and run["shortfall"]

    plans.release()
    plans.call("resume")
    assert not plans.wait()["shortfall"]


def test_a_pane_that_has_run_many_programs_gives_way_to_a_new_one(repository):
    plans = repository
    many = " ".join(f"`accept: test {number} -gt 0`" for number in range(1, 101))
    run = plans.run(numbered(step("a", many), step("b")), check=["true"])
    assert not run["shortfall"] and len(plans.panes(run["id"], all=True)) == 2


def test_a_check_that_fails_once_at_the_end_sends_no_step_back(repository):
    plans = repository
    flaky = f"test -s a.txt && ! rm {plans.scripts}/flake"
    plans.script(b="echo b > b.txt; touch $HERE/flake; report")
    run = plans.run(numbered(f"a `accept: {flaky}`", step("b")))
    assert plans.calls() == ["a", "b"] and not run["shortfall"]
    assert not (plans.scripts / "flake").exists()
