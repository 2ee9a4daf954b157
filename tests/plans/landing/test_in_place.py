"""In place, a commit holds the step's lines and none of the user's."""

import time

import pytest

from tests.harness.agents import REAL_AGENTS, prepare_real
from tests.harness.waiting import until
from tests.plans.driver.running import numbered, states, step
from tests.plans.landing.users import commit, hook, tip

APPEND = "a `accept: grep -q feature app`"


@pytest.mark.slow
def test_staged_and_unstaged_lines_in_the_steps_own_file_stay_as_they_were(repository):
    plans, app = repository, repository.folder / "app"
    plans.write(f"- [ ] {APPEND}\n")
    commit(plans, app="one\ntwo\nthree\n", **{"PLAN.md": (plans.folder / "PLAN.md").read_text()})
    app.write_text("one\nstaged\ntwo\nthree\n")
    plans.git("add", "app")
    app.write_text("one\nstaged\ntwo\nthree\nunstaged\n")
    plans.write(f"A private note.\n\n- [ ] {APPEND}\n")
    hook(plans, "pre-commit", "git add --all")
    plans.script(a="sed -i s/two/2/ app; echo feature >> app; chmod +x app; report")

    run = plans.run(in_place=True)

    assert plans.show(run, "app") == "one\n2\nthree\nfeature\n"
    assert plans.git("show", ":app") == "one\nstaged\n2\nthree\nfeature\n"
    assert app.read_text() == "one\nstaged\n2\nthree\nunstaged\nfeature\n"
    assert plans.git("ls-tree", "main", "app").startswith("100755")
    assert plans.show(run, "PLAN.md") == f"# Shop\n\n- [x] {APPEND}\n"
    assert plans.git("status", "--porcelain") == " M PLAN.md\nMM app\n"


def test_a_step_that_changes_the_users_own_lines_is_left_uncommitted(repository):
    plans, before = repository, tip(repository)
    (plans.folder / "README").write_text("shop\nmine\n")
    (plans.folder / "notes").write_text("mine\n")
    plans.script(a="sed -i s/mine/mine,a/ README notes; echo a > a.txt; report")
    run = plans.run(numbered(step("a")), in_place=True)

    assert states(run) == {"a": "completed"} and tip(plans) == before
    assert run["steps"][0]["history"][0]["evidence"]["entangled"] == ["README", "notes"]


@pytest.mark.slow
def test_what_the_user_writes_between_two_attempts_is_theirs(repository):
    plans, app = repository, repository.folder / "app"
    commit(plans, app="one\n", **{".gitignore": ".env\n"})
    (plans.folder / ".env").write_text("mine")
    plans.script(
        a="if [ $TRY = 1 ]; then echo half; else : > .gitignore; echo feature; fi >> app; report"
    )
    plans.run(numbered(APPEND), in_place=True, attempts=1)
    app.write_text(f"mine\n{app.read_text()}")
    (plans.folder / "notes").write_text("mine")
    plans.call("retry")

    run = plans.wait()
    assert plans.show(run, "app") == "one\nhalf\nfeature\n"
    assert plans.files(run) == [".gitignore", "README", "app"]


@pytest.mark.slow
def test_nothing_is_committed_to_a_branch_that_the_user_has_switched_to(repository):
    plans, before = repository, tip(repository)
    plans.script(a="await go; echo a > a.txt; report")
    plans.start(numbered(step("a")), in_place=True)
    plans.await_call("a")
    plans.git("switch", "-qc", "other")
    plans.release()
    assert "is on other now, and the run commits to main" in plans.wait()["reason"]

    plans.git("switch", "-q", "main")
    plans.call("resume")
    run = plans.wait()
    assert not run["shortfall"] and plans.show(run, "a.txt") == "a\n"
    assert tip(plans, "other") == before


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_file_that_the_user_saves_while_an_agent_works_is_not_committed(
    repository, termdeck, agent
):
    plans = repository
    prepare_real(termdeck, trust=False)
    script = ("RUN: touch b.txt", "WRITE: a.txt a", "PAUSE: 6", "SAY: done")
    text = numbered("\n\n   ".join([step("a"), *script]))
    plans.start(text, agent=agent, in_place=True, attempts=1, no_review=True, trust=True)
    made = plans.folder / "a.txt"
    # A call's own moments are the agent's, so the user saves well after it.
    until(lambda: made.exists() and time.time() > made.stat().st_mtime + 2, timeout=120)
    (plans.folder / "README").write_text("shop\nmine\n")
    (plans.folder / "notes").write_text("mine\n")

    run = plans.wait()
    assert plans.files(run) == ["README", "a.txt", "b.txt"]
    assert plans.show(run, "README") == "shop\n"
    assert "README, notes changed, and will not be committed" in run["steps"][0]["activity"]


@pytest.mark.slow
def test_a_step_whose_id_looks_like_a_second_attempt_has_its_own_checkpoint(repository):
    plans, fence = repository, '\n   ```ralph-task\n   {{"id": "{}"}}\n   ```'.format
    plans.script(a="[ $TRY = 2 ] && echo a > a.txt; report")
    run = plans.run(numbered(step("a") + fence("api"), step("b") + fence("api-2")), in_place=True)
    assert [one["id"] for one in run["steps"]] == ["api", "api-2"]
    assert run["steps"][1]["history"][-1]["evidence"]["changed"] == ["b.txt"]
