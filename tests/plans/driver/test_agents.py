"""The driver with agents that speak as the real ones do: recorded, scripted, and real."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.harness.agents import REAL_AGENTS, RESTARTED_AGENTS, install_fake, prepare_real
from tests.harness.product import is_running
from tests.plans.driver.running import bullets, endings, numbered, record, states, step
from tests.prompts.conversing import install_lifelike

RECORDED = Path(__file__).parents[2] / "data" / "headless"
REPORT = r"""RUN: printf '%s\n' '<<<BEGIN>>>' done '<<<END>>>' | tee "$TERMDECK_OUTPUT_FILE" """


def replaying_claude(plans, config="", lingering="none"):
    """It writes the file that the step's check wants, and prints a recorded turn."""
    program = plans.scripts / "claude"
    program.write_text(
        f"""#!/bin/sh
        echo "$@" > {plans.scripts}/arguments; [ -t 1 ] && exit 9
        echo x > $(sed -n 's/^- test -s //p')
        cat {RECORDED}/claude-ok.stream.jsonl
        [ $TERMDECK_STEP != {lingering} ] || exec sleep 600"""
    )
    program.chmod(0o755)
    plans.configure(f'{config}\n[agents.claude]\nprogram = "{program}"')


@pytest.mark.slow
def test_spend_is_recorded_and_a_cap_stops_the_run_resumably(plans):
    plans.init()
    rules = [("allow", "make *"), ("deny", "git push *"), ("allow", "git *")]
    policy = "".join(f'[[policy.rules]]\ndecision = "{d}"\ncommand = "{c}"\n' for d, c in rules)
    replaying_claude(plans, f"[plans]\nmax_tokens = 7000\n{policy}", lingering="s1.1")
    run = plans.run(numbered(*map(step, "abcd")), agent="claude", max_cost=0.02)

    assert (run["status"], run["done"], run["cost_usd"]) == ("paused", 2, 0.0256)
    attempt = run["steps"][0]["history"][0]
    assert (attempt["tokens"], attempt["outcome"]["report"]) == (2560, "Wrote notes.txt.")
    assert "→ Bash echo hello | tee notes.txt" in record(run, "transcript.clean.txt")
    assert "session_id" not in record(run, "transcript.raw.txt")
    arguments = (plans.scripts / "arguments").read_text()
    assert "acceptEdits" in arguments and arguments.endswith("Bash(test -s b.txt) Bash(make *)\n")
    assert f"--add-dir {run['folder']}/steps/s1.2/1/" in arguments
    plans.until(lambda _: [one["kind"] for one in plans.signals(run["id"])] == ["stalled"])
    assert "--max-cost" in plans.refusal("resume")

    plans.call("resume", max_cost=1)
    run = plans.wait()
    assert run["done"] == 3 and "this project's runs have used 7680 tokens" in run["reason"]


@pytest.mark.slow
def test_an_interactive_worker_is_prompted_answered_and_reaped(plans):
    termdeck = plans.termdeck
    plans.init()
    rule = '[[policy.rules]]\ndecision = "allow"\ncommand = "touch *"\n'
    install_fake(termdeck, rule)
    making = f"\n\n   RUN: touch a.txt\n\n   RUN: sh {plans.scripts}/report.sh"
    plans.script(report=f"{REPORT[5:]}; echo $PPID > {plans.scripts}/pid")
    plans.configure(
        f'[plans]\nallow = "sh {plans.scripts}/report.sh"\n'
        + termdeck.paths.config_file.read_text()
    )
    text = numbered(
        f"a `accept: test -e a.txt`{making}", f"{step('b')}\n\n   RUN: chmod 600 README"
    )

    run = plans.run(text, agent="fake", attempts=1)

    assert states(run) == {"a": "completed", "b": "failed"}
    assert endings(run["steps"][1]) == ["no-report"]
    assert "It was not allowed: chmod 600 README" in run["steps"][1]["history"][0]["failure"]
    decided = [(s["decision"], s["decided_by"]) for s in plans.signals(run["id"]) if s["decision"]]
    assert decided == [("approved", "policy 1"), ("approved", "plan"), ("denied", "plan")]
    about = [one["caption"][:4] for one in plans.signals(run["id"]) if one["decision"]]
    assert about == ["s1.1", "s1.1", "s1.2"]
    assert not is_running(int((plans.scripts / "pid").read_text()))
    assert plans.panes(run["id"]) == plans.panes("fake") == []


@pytest.mark.slow
def test_an_interactive_worker_that_has_reported_lives_until_its_subagent_ends(plans):
    plans.init()
    go, finish = plans.scripts / "go", f"sh {plans.scripts}/report.sh"
    install_lifelike(plans.termdeck, f'[plans]\nallow = "{finish}"\n')
    # The pause is the subagent's work, which outlasts the report.
    plans.script(report=f"{REPORT[5:]}; (sleep 3; touch {go}) > /dev/null 2>&1 &")
    text = numbered(f"a `accept: test -s late.txt`\n\n   SUBAGENT: {go}\n\n   RUN: {finish}")
    assert states(plans.run(text, agent="fake", attempts=1)) == {"a": "completed"}


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_headless_workers_tokens_include_its_subagents(repository, termdeck, agent):
    prepare_real(termdeck, trust=False)
    script = "SUBAGENT: write: a.txt a say: made it"
    run = repository.run(numbered(f"{step('a')}\n\n   {script}"), agent=agent, attempts=1)
    # Each of the two makes a call and then replies. Codex needs one more request, to wait.
    requests = 5 if agent == "codex" else 4
    assert (run["status"], run["tokens"]) == ("completed", requests * 1280)
    assert "a.txt" in termdeck.run("transcript", "search", "made it").stdout


@pytest.mark.agents
@pytest.mark.parametrize("mode", ["headless", "interactive"])
@pytest.mark.parametrize("agent", RESTARTED_AGENTS)
def test_a_real_agent_finishes_a_plan_with_parallel_steps(
    repository, termdeck, monkeypatch, outside_tmp, agent, mode
):
    plans = repository
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    if agent == "opencode":
        # Two that start together on a machine where it has never run both create its database.
        subprocess.run(["opencode", "session", "list"], check=True, cwd=outside_tmp)
    plans.script(report=REPORT[5:])
    finish = f"sh {plans.scripts}/report.sh"
    termdeck.configure(f'[plans]\nallow = "{finish}"')
    ending = f"\n\n   RUN: {finish}" if mode == "interactive" else ""
    a, b = (f"{step(name)}\n\n   WRITE: {name}.txt {name}{ending}" for name in "ab")
    reviewed = "c\n\n   SAY: <<<BEGIN>>>\\nREVIEW_PASS\\n<<<END>>>"

    run = plans.run(
        bullets(a, b) + numbered(reviewed),
        agent=agent,
        interactive=mode == "interactive",
        trust=True,
        attempts=1,
    )

    assert run["status"] == "completed", record(run, "summary.md") + record(
        run, "transcript.clean.txt"
    )
    assert [plans.show(run, f"{name}.txt") for name in "ab"] == ["a\n", "b\n"]
    assert all(one["verified"] and one["history"][0]["tokens"] for one in run["steps"])
    assert all(one["cost_usd"] for one in run["steps"])
    assert "REVIEW_PASS" in run["steps"][2]["history"][0]["evidence"]["reviews"][0]["text"]
    assert not any(os.path.basename(p.exe()).startswith(agent) for p in termdeck.processes())


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_an_interactive_workers_subagents_are_answered_by_the_run(
    repository, termdeck, monkeypatch, outside_tmp, agent
):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    repository.script(make=f"echo a > a.txt; {REPORT[5:]}")
    granted = f"sh {repository.scripts}/make.sh"
    termdeck.configure(f'[plans]\nallow = "{granted}"')
    # Codex would wait ten minutes for a subagent that a denial has stopped.
    start = "SUBAGENT_BG:" if agent == "codex" else "SUBAGENT:"
    script = f"PARALLEL {start} run: python3 -c pass {start} pause: 5 run: {granted}"

    run = repository.run(
        numbered(f"{step('a')}\n\n   {script}"),
        agent=agent,
        interactive=True,
        trust=True,
        attempts=1,
    )

    assert states(run) == {"a": "completed"}
    asked = [one for one in termdeck.call("signals") if one["subagent"]]
    decided = {one["command"]: (one["decision"], one["decided_by"]) for one in asked}
    assert decided.pop("python3 -c pass") == ("denied", "plan")
    # Only Codex cannot be told at its start which commands are granted.
    assert decided == ({granted: ("approved", "plan")} if agent == "codex" else {})
