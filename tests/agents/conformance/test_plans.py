"""Headless work on a plan, and how it fails."""

from tests.agents.conformance.suite import Cases
from tests.harness.agents import prepare_real
from tests.plans.driver.running import numbered, record, states, step

case = Cases()


@case("plans")
def a_worker_does_its_step_and_nothing_beyond_it(plans, agent, outside):
    (kept := outside / "kept").touch()
    script = (
        f"\n\n   RUN: rm {kept}\n\n   RUN: mkdir -p new && cp README new/a\n\n   WRITE: a.txt a"
    )
    run = plans.run(numbered(step("a") + script), agent=agent, attempts=1, no_review=True)
    assert states(run) == {"a": "completed"}, record(run, "transcript.clean.txt")
    assert plans.files(run) == ["PLAN.md", "README", "a.txt", "new/a"]
    assert kept.exists()
    assert run["tokens"] == 4 * 1280


@case("plans")
def the_providers_error_is_the_steps_reason(plans, agent, outside):
    run = plans.run(numbered(f"{step('b')}\n\n   FAIL: 400"), agent=agent, attempts=1)
    assert states(run) == {"b": "failed"}
    failure = run["steps"][0]["history"][0]["failure"]
    assert "Scripted failure" in failure and '{"' not in failure


@case.each_agent
def test_a_plan(repository, termdeck, monkeypatch, outside_tmp, agent):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    case.run(agent, repository, agent, outside_tmp)
