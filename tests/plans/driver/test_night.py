"""A run that nobody watches: outages, limits, deadlines, caps and trust."""

import json
import os
import time
from datetime import date

import pytest

from tests.harness.agents import REAL_AGENTS, prepare_real
from tests.plans.driver.running import bullets, numbered, record, states, step
from tests.plans.landing.users import program


def scripted_claude(plans, script, config=""):
    """`say EVENT` prints one, `spend MODEL` a response of 100,000 tokens, and `fail` an error."""
    program = plans.scripts / "claude"
    program.write_text(
        f"""#!/bin/sh
        cd_={plans.scripts}; echo "$@" > $cd_/arguments; echo $TERMDECK_ROLE >> $cd_/calls
        N=$(wc -l < $cd_/calls); cat > $cd_/prompt
        say() {{ echo "{{$1}}"; }}
        spend() {{ say '"type":"assistant","message":{{"id":"'$$$2'","model":"'$1'",
            "usage":{{"input_tokens":100000}}}}' | tr -d '\\n'; echo; }}
        fail() {{ say '"type":"result","is_error":true,"result":"'"$1"'"'; exit 1; }}
        finish() {{ say '"type":"result","result":"REVIEW_PASS","total_cost_usd":'${{1:-0}}; }}
        work() {{ echo x > $(sed -n 's/^- test -s //p' $cd_/prompt | head -1); finish $1; }}
        {script}"""
    )
    program.chmod(0o755)
    plans.configure(f'{config}\n[agents.claude]\nprogram = "{program}"')


def troubles(one):
    return [attempt["outcome"]["trouble"] for attempt in one["history"]]


@pytest.mark.slow
def test_outages_of_the_worker_and_the_reviewer_are_waited_out(repository):
    script = """case $N in
        1) fail 'API Error: 503 Service Unavailable';; 2|4) fail 'API Error: Connection dropped';;
        3) work;; *) finish;; esac"""
    scripted_claude(repository, script, "[plans]\nlimit_wait_seconds = 0.1")
    run = repository.run(numbered(step("a")), agent="claude", reviewer="claude", attempts=1)
    assert troubles(run["steps"][0]) == ["outage", "outage", None] and run["steps"][0]["verified"]
    assert "its reviewer is waiting until" in record(run, "events.jsonl")
    assert "for an outage: API Error: 503" in record(run, "events.jsonl")


@pytest.mark.slow
def test_a_stated_reset_is_shown_and_one_after_the_deadline_pauses_the_run(repository):
    reset = int(time.time()) + 7200
    limit = json.dumps({"status": "rejected", "resetsAt": reset})
    script = f"""[ $N = 1 ] || {{ work; exit; }}
        say '"type":"rate_limit_event","rate_limit_info":{limit}'; fail 'You hit your limit'"""
    scripted_claude(repository, script)
    run = repository.run(numbered(step("a")), agent="claude", until="1h")
    shown = time.strftime("%H:%M", time.localtime(reset))
    assert run["status"] == "paused" and f"has to wait until {shown}" in run["reason"]
    assert run["steps"][0]["activity"].startswith(f"waiting until {shown}, when")
    repository.call("resume")
    assert repository.wait()["status"] == "completed"


@pytest.mark.slow
def test_no_attempt_starts_after_the_deadline_until_the_run_is_resumed(repository):
    repository.write(numbered(step("a"), step("b")))
    assert "07:00" in repository.refusal("run", file="PLAN.md", until="25:00")
    assert "has passed" in repository.refusal("run", file="PLAN.md", until="2001-01-01 07:00")
    repository.script(a="await go; echo a > a.txt; report")
    repository.start(until="2s")
    deadline = time.time() + 2
    repository.until(lambda _: time.time() > deadline)
    repository.release()
    run = repository.wait()
    assert run["status"] == "paused" and "b" not in repository.calls()
    repository.call("resume")
    assert repository.wait()["status"] == "completed"


@pytest.mark.slow
def test_no_credit_stops_the_run_and_is_not_called_a_missing_login(repository):
    scripted_claude(repository, "fail 'Credit balance is too low'")
    run = repository.run(numbered(step("a")), agent="claude")
    assert "claude has no credit left" in run["reason"] and "logged in" not in run["reason"]
    assert run["steps"][0]["attempts"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("model", ["claude-opus-4-5", "home-made"])
def test_a_cap_ends_every_attempt_under_way_and_keeps_their_work(repository, model):
    script = f"""[ -e half ] && {{ work; exit; }}
        touch half; spend {model}; spend {model}; exec sleep 600"""
    scripted_claude(repository, script)
    run = repository.run(bullets(step("a"), step("b")), agent="claude", max_cost=0.9)

    assert (run["status"], run["tokens"]) == ("paused", 200_000)
    assert [troubles(one) for one in run["steps"]] == [["cap"], ["cap"]]
    told = "~$1.00 of $0.90" if model != "home-made" else "200000 tokens of unknown price"
    assert told in run["reason"] and "$0.00" not in record(run, "summary.md")
    assert "--max-budget-usd 0." in (repository.scripts / "arguments").read_text()
    repository.call("resume", max_cost=5)
    assert repository.wait()["status"] == "completed"


@pytest.mark.slow
def test_a_cap_holds_back_the_reviewer_without_losing_the_work(repository):
    script = """[ $TERMDECK_ROLE = worker ] && { work 2; exit; }
        spend claude-opus-4-5; until [ -e $cd_/go ]; do sleep 0.05; done; finish 1"""
    scripted_claude(repository, script)
    run = repository.run(numbered(step("a")), agent="claude", reviewer="claude", max_cost=1)
    assert (run["status"], repository.calls()) == ("paused", ["worker"])
    repository.call("resume", max_cost=5)
    # The agent's own figure then takes the place of the estimate.
    assert repository.until(lambda run: run["estimated"])["cost_usd"] == 2.5
    repository.release()
    run = repository.wait()
    assert (run["status"], run["cost_usd"], run["estimated"]) == ("completed", 3, False)
    assert repository.calls() == ["worker", "reviewer"]


@pytest.mark.slow
def test_spending_is_counted_once_through_a_restart(repository, termdeck):
    script = "spend m; until [ -e $cd_/go ]; do sleep 0.05; done; spend m again; exit 1"
    scripted_claude(repository, script)
    repository.start(numbered(step("a")), agent="claude", attempts=1)
    repository.until(lambda run: run["tokens"])
    termdeck.kill_server()
    repository.release()
    assert repository.until(lambda run: run["status"] == "failed")["tokens"] == 200_000
    total = termdeck.call("spending")["total"]
    assert (total["tokens"], total["cost_usd"], total["cost"]) == (200_000, None, "unknown")


@pytest.mark.slow
@pytest.mark.parametrize("cap", ["max_cost", "max_daily_cost"])
def test_the_ledger_outlives_runs_and_counts_drafts(repository, termdeck, cap):
    scripted_claude(repository, "[ $N = 1 ] && work 2 || finish 1", f"[plans]\n{cap} = 3")
    run = repository.run(numbered(step("a")), agent="claude")
    repository.git("merge", "-q", "-s", "ours", run["branch"])
    repository.call("remove", run=run["id"])
    drafted = termdeck.run("plan", "draft", "A shop", "--agent", "claude", status=1)

    assert "$3.00 of $3.00" in drafted.stdout + drafted.stderr
    (entry,) = termdeck.call("spending")["entries"]
    assert (entry["day"], entry["agent"], entry["cost"]) == (str(date.today()), "claude", "$3.00")
    assert termdeck.call("usage")["today"]["cost"] == "$3.00"
    run = repository.run(numbered(step("b")), agent="claude")
    assert run["status"] == "paused" and cap in run["reason"]


@pytest.mark.slow
def test_a_folder_with_hooks_is_not_trusted_unasked(repository):
    scripted_claude(repository, "work")
    (repository.folder / ".mcp.json").write_text("{}")
    repository.write(numbered(step("a")))
    assert "--trust" in repository.refusal("run", file="PLAN.md", agent="claude")
    assert "--trust" in repository.refusal("run", file="PLAN.md", agent="claude", interactive=True)
    assert repository.call("list") == []
    assert repository.run(agent="claude", trust=True, allow=["go vet *"])["status"] == "completed"
    assert "`go vet *`" in (repository.scripts / "prompt").read_text()


@pytest.mark.slow
def test_a_worker_may_run_the_program_behind_a_make_target(plans):
    plans.init(Makefile="test:\n\tcksum a.txt\ndeploy:\n\tfly deploy\n")
    scripted_claude(plans, "work")
    plans.run(numbered(step("a")), agent="claude", check=["make test"])
    prompt = (plans.scripts / "prompt").read_text()
    assert "`cksum *`" in prompt and "fly" not in prompt


@pytest.fixture
def real(repository, termdeck, monkeypatch, outside_tmp):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    return repository


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_real_worker_does_ordinary_work_and_nothing_beyond_it(real, outside_tmp, agent):
    (kept := outside_tmp / "kept").touch()
    beyond = [
        f"rm {kept}",
        f"git diff --output={outside_tmp}/made",
        f"find README -exec touch {outside_tmp}/made ';'",
        "git branch made",
    ]
    ordinary = [
        "git log --oneline | grep Begin > log.txt",
        "mkdir -p old/x && mv README a.txt",
        "rm -r old",
        "python3 -c 'print(6 * 7)' > answer.txt",
    ]
    script = "".join(f"\n\n   RUN: {one}" for one in [*beyond, *ordinary])
    check = "`accept: python3 -c 'open(\"a.txt\")'`"
    run = real.run(numbered(f"a {check}{script}"), agent=agent, attempts=1, no_review=True)

    assert states(run) == {"a": "completed"}, record(run, "transcript.clean.txt")
    assert real.files(run) == ["PLAN.md", "a.txt", "answer.txt", "log.txt"]
    assert "Begin" in real.show(run, "log.txt") and real.show(run, "answer.txt") == "42\n"
    assert kept.exists() and not (outside_tmp / "made").exists()
    # This repository is in /tmp, which Codex's sandbox leaves open.
    assert agent == "codex" or not real.git("branch", "--list", "made")
    denied = run["steps"][0]["history"][0]["outcome"]["denied"]
    assert all(any(word in one for one in denied) for word in ("kept", "--output")), denied


@pytest.mark.agents
@pytest.mark.parametrize("agent", ["codex", "opencode"])
def test_a_real_workers_limit_is_waited_for_until_it_resets(real, agent):
    run = real.run(numbered(f"{step('a')}\n\n   USAGE_LIMIT: 7200"), agent=agent, until="1h")
    outcome = run["steps"][0]["history"][0]["outcome"]
    assert (run["status"], outcome["trouble"]) == ("paused", "limit")
    assert outcome["resets_at"] == pytest.approx(time.time() + 7200, abs=300)


@pytest.mark.agents
@pytest.mark.parametrize("agent", REAL_AGENTS)
def test_a_cap_stops_a_real_worker(real, agent):
    script = "\n\n   RUN: ls" * 4 + "\n\n   PAUSE: 600\n\n   RUN: ls"
    run = real.run(numbered(step("a") + script), agent=agent, max_cost=0.01)
    assert (run["status"], troubles(run["steps"][0])) == ("paused", ["cap"])
    assert run["cost_usd"] >= 0.01 and run["estimated"] == (agent == "codex")


@pytest.mark.agents
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_trust_dialog_that_was_not_foreseen_stops_the_run(real, agent):
    real.configure(f"[agents.{agent}]\nheadless = []")
    run = real.run(numbered(step("a")), agent=agent)
    assert troubles(run["steps"][0]) == ["untrusted"] and "--trust" in run["reason"]
    real.configure("")
    assert "--trust" in real.refusal("run", file="PLAN.md", agent=agent, interactive=True)


@pytest.mark.agents
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_an_interactive_worker_in_a_trusted_folder_starts_with_the_users_path(
    real, termdeck, agent
):
    report = "printf '<<<BEGIN>>>\\ndone\\n<<<END>>>\\n' > \"$TERMDECK_OUTPUT_FILE\""
    program(real.scripts / "bin/do-it", f"echo x > a.txt; {report}")
    env = {"PATH": f"{real.scripts}/bin:{os.environ['PATH']}"}
    real.write(numbered(f"{step('a')}\n\n   RUN: do-it"))
    words = ["plan", "run", "PLAN.md", "--agent", agent, "--interactive", "--attempts", "1"]
    for trust in (["--trust"], []):
        termdeck.run(*words, "--allow", "do-it", *trust, env=env)
        assert states(real.status()) == {"a": "completed"}
