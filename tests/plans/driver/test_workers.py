import json
import sys

import pytest

from tests.harness.product import is_running
from tests.plans.driver.running import bullets, by_title, endings, numbered, states, step

pytestmark = pytest.mark.slow

MAKE = "echo x > $NAME.txt"
MISBEHAVING = {
    "lingers": f"""trap '' TERM HUP; {MAKE}; echo $$ > "$HERE/lingers"; report; exec sleep 600""",
    "crashes": f"{MAKE}; echo boom; kill -9 $$",
    "silent": MAKE,
    "echoes": f'{MAKE}; cat "$TERMDECK_PROMPT_FILE" > "$TERMDECK_OUTPUT_FILE"',
    "unfinished": f"""{MAKE}; printf '<<<BEGIN>>>\\nhalf' > "$TERMDECK_OUTPUT_FILE" """,
    "honest": f"{MAKE}; report 'FAILED\nthere is no database'",
    "lies": "report 'Done, and all tests pass. COMPLETED'",
    "forks": f"""{MAKE}; (trap '' HUP; exec sleep 600) & echo $! > "$HERE/forks"; report""",
    "quotes": f"{MAKE}; echo FAILED; report 'It printed\nFAILED\nuntil I fixed the rate limit'",
    "prompts": """printf 'Wipe the disk? [y/n] '; read word; echo $word > $NAME.txt; report""",
    "learns": f"""grep -q 'test -s learns.txt` failed' "$TERMDECK_PROMPT_FILE" && {MAKE}; report""",
}


def test_misbehaving_workers_each_get_the_right_outcome(plans):
    termdeck = plans.termdeck
    plans.init()
    plans.script(**MISBEHAVING)
    plans.write(bullets(*map(step, MISBEHAVING)) + numbered(step("after")))

    done = termdeck.run(
        "plan",
        "run",
        "PLAN.md",
        "--agent-command",
        plans.worker,
        "--attempts",
        2,
        "--json",
        status=1,
    )

    run = json.loads(done.stdout)
    steps = by_title(run)
    assert {name: (one["state"], *endings(one)) for name, one in steps.items()} == {
        "lies": ("failed", "reported", "reported"),
        "crashes": ("failed", "crashed", "crashed"),
        "silent": ("failed", "no-report", "no-report"),
        "echoes": ("failed", "no-report", "no-report"),
        "unfinished": ("failed", "no-report", "no-report"),
        "honest": ("failed", "reported", "reported"),
        "lingers": ("completed", "reported"),
        "forks": ("completed", "reported"),
        "quotes": ("completed", "reported"),
        "prompts": ("completed", "reported"),
        "learns": ("completed", "reported", "reported"),
        "after": ("submitted",),
    }
    assert run["status"] == "failed" and "termdeck plan retry" in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert plans.show(run, "prompts.txt") == "n\n"
    assert "boom" in plans.prompt("crashes", 2) and "no database" in plans.prompt("honest", 2)
    assert "crashes.txt" not in plans.files(run)
    assert plans.git("show", f"refs/termdeck/{run['id']}/steps/s1.2:crashes.txt") == "x\n"
    for name in ("lingers", "forks"):
        assert not is_running(int((plans.scripts / name).read_text()))
    assert len(plans.panes(run["id"], all=True)) == 4
    news = [one for one in plans.signals(run["id"]) if not one["decision"]]
    assert {(one["session"], one["kind"]) for one in news} == {(f"run-{run['id']}", "failed")}
    about = [one["caption"].partition(" ")[0] for one in news]
    assert len(set(about)) == len(about), "a step is told of once, and so is the run"


def test_the_watchdog_ends_a_worker(plans):
    plans.init()
    hog = f"{sys.executable} -Sc 'x = b\"x\" * (80 << 20); input()'"
    cases = {
        "quiet": ("sleep 600", {"idle_timeout": 0.5}, "silent for 0.5 s"),
        "slow": ("while :; do echo .; sleep 0.1; done", {"max_time": 0.7}, "took over 0.7 s"),
        "large": (hog, {"max_memory": 60}, "over 60 MB"),
        "busy": ("while :; do seq 500000 >/dev/null; sleep 0.2; done", {"max_cpu": 0.01}, "of CPU"),
    }
    runs = {}
    for name, (script, limit, said) in cases.items():
        plans.script(**{name: script})
        runs[plans.start(numbered(step(name)), attempts=1, **limit)] = said

    for id, said in runs.items():
        (one,) = plans.call("watch", run=id)["steps"]
        assert (one["state"], endings(one)) == ("failed", ["timed-out"])
        assert said in one["activity"]


def test_limits_and_lost_context_spend_no_attempt_and_a_login_stops_the_run(plans):
    plans.init()
    plans.configure("[plans]\nlimit_wait_seconds = 0.1")
    plans.script(
        a=f"""case $TRY in
        1|2) echo 'Error: 429 Too Many Requests'; exit 1;;
        3) echo kept > half.txt; echo 'Prompt is too long'; exit 1;;
        4) echo 'Not logged in. Please run /login'; exit 1;;
        5) no-such-agent; exit;;
        esac; {MAKE}; report"""
    )
    run = plans.run(numbered(step("a"), step("b")), attempts=1)
    assert run["status"] == "failed" and "log in, or set its API key" in run["reason"]
    assert plans.calls() == ["a"] * 4

    plans.call("resume")
    assert "no-such-agent" in plans.wait()["reason"]
    plans.call("resume")
    run = plans.wait()
    assert run["status"] == "completed" and run["steps"][0]["attempts"] == 1
    assert plans.show(run, "half.txt") == "kept\n"


def test_a_prompt_is_parked_while_others_go_on(plans):
    plans.init()
    plans.script(a=MISBEHAVING["prompts"])
    plans.start(bullets(step("a"), step("b")), jobs=1, on_prompt="ask")

    run = plans.until(lambda run: run["status"] == "input-required" and run["done"])
    assert states(run) == {"a": "input-required", "b": "completed"}
    (signal,) = plans.termdeck.call("signals", pending=True)
    plans.termdeck.call("approve", request=signal["id"])
    assert plans.show(plans.wait(), "a.txt") == "y\n"


def test_a_worker_that_is_taken_over_is_left_alone(repository, termdeck):
    plans = repository
    plans.script(
        a="until [ -e $HERE/go ]; do echo .; sleep 0.1; done; read w; echo $w > a.txt; report"
    )
    plans.start(numbered(step("a"), step("b")), idle_timeout=1)
    plans.await_call("a")
    session = plans.status()["steps"][0]["session"]
    termdeck.call("take-over", session=session)
    plans.release()
    termdeck.kill_server()
    termdeck.run("wait", session, "--state", "exited", "--timeout", 1.5, status=124)
    termdeck.call("send", session=session, text="mine", enter=True)

    run = plans.wait()
    assert plans.show(run, "a.txt") == "mine\n" and plans.calls() == ["a", "b"]


def test_a_report_may_be_utf_16_and_one_in_a_code_page_is_refused_with_the_cause(plans):
    plans.init()
    for name, encoding in (("wide", "utf-16"), ("latin", "latin-1")):
        (plans.scripts / name).write_text("<<<BEGIN>>>\ncafé\n<<<END>>>\n", encoding)
    copy = f'{MAKE}; cp "$HERE/$NAME" "$TERMDECK_OUTPUT_FILE"'
    log = f"""{MAKE}; cp "$HERE/latin" "$TERMDECK_DECISIONS_FILE"; report 'Decision: tea'"""
    plans.script(wide=copy, latin=copy, log=log)
    plans.write(bullets(*map(step, ("wide", "latin", "log"))))

    options = ("--agent-command", plans.worker, "--attempts", 1, "--json")
    run = json.loads(plans.termdeck.run("plan", "run", "PLAN.md", *options, status=1).stdout)

    outcomes = {name: one["history"][0]["outcome"] for name, one in by_title(run).items()}
    assert outcomes["wide"]["report"] == "café"
    assert "its report file line 2 is not UTF-8" in outcomes["latin"]["problem"]
    assert outcomes["log"]["decisions"] == ["tea"]
