import json
import time

import pytest

from tests.plans.driver.running import numbered, record, step
from tests.plans.driver.test_night import real, scripted_claude  # noqa: F401

OTHER = '[agents.other]\nlike = "claude"\narguments = ["--other"]\n'
RULES = """
[[policy.rules]]
agent = "claude"
command = "git log *"
decision = "deny"

[[policy.rules]]
agent = "other"
command = "npm ci"
decision = "allow"
"""


def limit(seconds):
    info = json.dumps({"status": "rejected", "resetsAt": int(time.time()) + seconds})
    return f"""say '"type":"rate_limit_event","rate_limit_info":{info}'; fail 'hit your limit'"""


def two_agents(plans, first, other, config=""):
    scripted_claude(plans, f'if [ "$1" = --other ]; then {other}; else {first}; fi', config)
    plans.configure(f"{plans.termdeck.paths.config_file.read_text()}\n{OTHER}")


def agents(one):
    return [attempt["agent"] for attempt in one["history"]]


@pytest.mark.slow
def test_a_stand_in_takes_over_the_work_and_the_review_with_the_same_rights(repository):
    other = """[ $N = 2 ] && cp $cd_/prompt $cd_/briefed && cp $cd_/arguments $cd_/rights
        if grep -q 'test -s' $cd_/prompt; then work; else finish; fi"""
    two_agents(repository, f"echo half > half.txt; {limit(7200)}", other, RULES)
    options = {"agent": "claude", "model": "opus", "fallback_agent": "other", "attempts": 1}
    run = repository.run(numbered(step("a"), "b has no check"), **options)
    assert run["status"] == "completed" and all(one["verified"] for one in run["steps"])
    assert [agents(one) for one in run["steps"]] == [["claude", "other"], ["other"]]
    assert "claude met a usage limit; other takes over" in record(run, "events.jsonl")
    briefed, rights = ((repository.scripts / name).read_text() for name in ("briefed", "rights"))
    assert "another agent, claude" in briefed and "- half.txt" in briefed
    assert "last-attempt.txt" in briefed and "acceptEdits" in rights and "opus" not in rights
    assert "git log" in rights and "npm ci" not in rights


@pytest.mark.slow
def test_with_both_limited_the_run_waits_for_the_earlier_reset(repository):
    two_agents(repository, limit(7200), limit(20_000), '[limits]\nfallback_agents = ["other"]')
    run = repository.run(numbered(step("a")), agent="claude", until="1h")
    assert run["status"] == "paused" and agents(run["steps"][0]) == ["claude", "other"]
    assert run["steps"][0]["activity"].endswith("when claude can go on")


@pytest.mark.slow
def test_a_stand_in_that_cannot_work_stops_no_run(repository):
    first = f"if [ $N = 1 ]; then {limit(12)}; else work; fi"
    config = '[limits]\nfallback_agents = ["nobody", "other"]'
    two_agents(repository, first, "fail 'Not logged in'", config)
    run = repository.run(numbered(step("a")), agent="claude", attempts=1)
    assert run["status"] == "completed" and agents(run["steps"][0])[-1] == "claude"
    assert "nobody cannot take over" in record(run, "events.jsonl")


def test_one_that_could_not_be_confined_is_refused(repository):
    two_agents(repository, "work", "work", '[agents.plain]\nprogram = "cat"')
    repository.write(numbered(step("a")))
    for name, why in {"plain": "cannot be kept to `edits`", "claude": "from itself"}.items():
        assert why in repository.refusal("run", file="PLAN.md", agent="claude", fallback_agent=name)


@pytest.mark.agents
def test_real_codex_meets_a_limit_in_mid_step_and_real_claude_finishes_the_run(real):  # noqa: F811
    script = "\n\n   WRITE: half.txt 1\n\n   LIMIT_ON: codex 7200\n\n   WRITE: a.txt 2"
    plan = numbered(step("a") + script, f"{step('b')}\n\n   WRITE: b.txt 3")
    run = real.run(plan, agent="codex", fallback_agent="claude", attempts=1)
    assert [agents(one) for one in run["steps"]] == [["codex", "claude"], ["claude"]]
    assert run["steps"][0]["history"][0]["evidence"]["changed"] == ["half.txt"]
    assert run["status"] == "completed" and all(one["verified"] for one in run["steps"])
