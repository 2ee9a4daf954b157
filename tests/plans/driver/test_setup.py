"""What a run's worktrees and panes hold before and after their workers."""

import re

import pytest

from tests.harness.waiting import until
from tests.plans.driver.running import bullets, numbered, states, step

READY = "test -s .env && test -s modules/left-pad"


@pytest.mark.slow
def test_each_worktree_is_set_up_once_and_none_of_that_is_committed(plans):
    plans.init(**{".gitignore": ".env\nmodules\n", ".worktreeinclude": ".env\nsecret\n"})
    with (plans.folder / ".gitignore").open("a") as uncommitted:
        uncommitted.write("secret\n")
    for name in (".env", "secret"):
        (plans.folder / name).write_text("KEY=1\n")
    setup = f"pwd >> {plans.scripts}/setups; mkdir modules; cp .env modules/left-pad"
    plans.termdeck.run("init", "--setup", f"{setup}; echo x | tee litter README")

    run = plans.run(bullets(*map(step, "abc")) + numbered(*map(step, "de")), jobs=2, check=[READY])

    assert states(run) == dict.fromkeys("abcde", "completed")
    folders = (plans.scripts / "setups").read_text().splitlines()
    assert len(folders) == len(set(folders)) == 3
    assert sorted(plans.subjects(run)) == [*"abcde"]
    changed = plans.git("diff", "--name-only", "main", run["branch"]).split()
    assert changed == ["PLAN.md", *(f"{name}.txt" for name in "abcde")]


@pytest.mark.slow
def test_a_failed_setup_stops_the_run_and_a_resume_takes_the_mended_one(plans):
    plans.init(**{".gitignore": "modules\n"})
    plans.termdeck.run("init", "--setup", "echo no such package; exit 3")

    run = plans.run(numbered(step("one")), check=["test -d modules"])

    assert (run["status"], run["steps"][0]["attempts"], plans.calls()) == ("failed", 0, [])
    assert "failed (no such package)" in run["reason"] and "plan resume" in run["reason"]
    plans.termdeck.run("init", "--setup", "mkdir modules")
    plans.call("resume")
    assert states(plans.wait()) == {"one": "completed"}
    assert "interrupted" not in plans.prompt("one", 2)


@pytest.mark.slow
def test_a_pane_closes_when_no_step_needs_it(plans):
    plans.init()
    plans.script(slow="await go; echo x > slow.txt; report")
    id = plans.start(bullets(step("quick"), step("slow")), jobs=2)

    def panes():
        return [one["id"] for one in plans.panes(id)]

    plans.await_call("slow")
    plans.until(lambda run: run["done"] == 1 and panes() == [run["steps"][1]["session"]])
    plans.release()
    assert plans.wait()["status"] == "completed"

    until(lambda: not panes())
    closed = plans.panes(id, all=True)[0]
    assert "plan retry" in plans.termdeck.run("resume", closed["id"], status=1).stderr
    console = plans.termdeck.attach()
    console.see("SESSIONS")
    assert not re.search(r"run-\S+ +closed", console.text)
    console.close()


def test_a_check_that_is_only_a_comment_verifies_nothing(plans):
    run = plans.run(numbered("one"), check=["# make test"], no_review=True)
    assert states(run) == {"one": "unverified"}


@pytest.mark.slow
def test_each_lane_has_ports_of_its_own_for_its_setup_worker_and_checks(plans):
    plans.init()
    note = f'echo "$PWD $TERMDECK_PORT" >> {plans.scripts}/ports'
    plans.termdeck.run("init", "--setup", note)
    plans.script(**{name: f"{note}; echo x > {name}.txt; report" for name in "ab"})

    run = plans.run(bullets(*map(step, "ab")), jobs=2, check=[note])

    assert states(run) == dict.fromkeys("ab", "completed")
    noted = {tuple(line.split()) for line in (plans.scripts / "ports").read_text().splitlines()}
    folders, ports = zip(*noted, strict=True)
    assert len(noted) == len(set(folders)) == len(set(ports)) >= 2


@pytest.mark.slow
def test_a_setup_that_fails_before_the_final_checks_says_why(repository):
    plans = repository
    plans.script(bad="report FAILED")
    plans.run(bullets(step("a"), step("bad")), jobs=2, attempts=1)
    plans.termdeck.run("init", "--setup", "echo no such $((6 * 7)); exit 3")
    plans.call("skip")
    assert "failed (no such 42); mend it" in plans.wait()["reason"]
