import json

import pytest

from termdeck.turns.event_hooks import QUEUE_LIMIT
from tests.harness.agents import await_request, install_fake, submit
from tests.harness.product import PROGRAM, is_running
from tests.harness.waiting import until


def hook(on, run, more=""):
    return f"[[hooks]]\non = {json.dumps(on)}\nrun = {json.dumps(run)}\n{more}\n"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def events(log, count):
    until(lambda: log.read_text().count("\n") >= count, log.read_text)
    return [json.loads(line) for line in log.read_text().splitlines()]


def test_a_hook_gets_a_request_and_the_end_of_its_turn_as_json(termdeck, log):
    line = f'cat >> {log}; echo "$TERMDECK_EVENT $TERMDECK_SESSION_NAME $PWD" > {log}.variables'
    install_fake(termdeck, hook(["approval", "finished", "failed", "limited"], line))
    agent = termdeck.new(agent="fake", permission="ask", name="one")
    termdeck.await_state(agent, "idle")
    submit(termdeck, agent, "RUN: touch made")
    await_request(termdeck, agent)
    termdeck.call("approve", request=agent)
    approval, finished = events(log, 2)
    assert (approval["event"], approval["signal"]["text"]) == ("approval", "touch made")
    assert (finished["event"], finished["session"], finished["agent"]) == (
        "finished",
        agent,
        "fake",
    )
    variables = log.with_suffix(".variables")
    until(lambda: variables.read_text() == f"finished one {termdeck.folder}\n")
    for count, prompt in enumerate(("FAIL: it broke", "FAIL: You have hit your usage limit"), 3):
        submit(termdeck, agent, prompt)
        events(log, count)
    assert [one["event"] for one in events(log, 4)[2:]] == ["failed", "limited"]


def test_a_request_that_a_rule_answers_is_only_a_signal(termdeck, log):
    rule = '[[policy.rules]]\ndecision = "deny"\n'
    install_fake(termdeck, rule + hook(["approval", "signal"], f"cat >> {log}"))
    agent = termdeck.new(agent="fake", permission="ask")
    termdeck.await_state(agent, "idle")
    submit(termdeck, agent, "RUN: touch made")
    first = events(log, 1)[0]
    assert (first["event"], first["signal"]["kind"]) == ("signal", "approval")


@pytest.mark.slow
def test_a_restart_runs_no_hook_again(termdeck, log):
    everything = ["approval", "started", "state", "attached", "detached", "finished", "closed"]
    install_fake(termdeck, hook(everything, f"cat >> {log}"))
    termdeck.new(name="last")
    agent = termdeck.new(agent="fake", permission="ask")
    console = termdeck.attach()
    termdeck.await_state(agent, "idle")
    submit(termdeck, agent, "RUN: touch made")
    await_request(termdeck, agent)
    termdeck.await_state("last", "idle")
    until(lambda: '"approval"' in log.read_text() and '"blocked"' in log.read_text())
    until(lambda: termdeck.call("hooks")[0]["waiting"] == 0)
    before = len(events(log, 1))
    termdeck.run("server", "restart")
    console.see("kept running")
    termdeck.await_state(agent, "blocked")
    termdeck.await_state("last", "idle")
    console.prefix("d")
    assert [one["event"] for one in events(log, before + 1)[before:]] == ["detached"]


@pytest.mark.parametrize("misdeed", ["wait", "yes", "yes >&2", "exit 0"])
def test_the_timeout_ends_the_whole_group_and_other_hooks_go_on(termdeck, log, misdeed):
    stuck = f"trap '' TERM HUP; sleep 600 & echo $! > {log}.pid; {misdeed}"
    termdeck.configure(hook("started", stuck, "timeout = 1") + hook("started", f"cat >> {log}"))
    console = termdeck.attach()
    termdeck.new()
    assert events(log, 1)[0]["event"] == "started"
    console.see("was ended after 1 s")
    until(lambda: not is_running(int(log.with_suffix(".pid").read_text())))


def test_failures_are_told_once_to_whoever_attaches_and_are_listed(termdeck):
    termdeck.configure(hook("started", "printf '\\033]0;x\\007no sound card' >&2; exit 2"))
    for _ in range(3):
        termdeck.new()
    until(lambda: termdeck.call("hooks")[0]["failures"] == 3)
    console = termdeck.attach(size=(160, 30))
    console.see("exited with 2: no sound card, after 2 other faults")
    console.type("x")
    console.lose("no sound card")
    termdeck.new(name="fourth")
    until(lambda: termdeck.call("hooks")[0]["failures"] == 4)
    termdeck.call("rename", session="fourth", name="drawn-later")
    console.see("drawn-later")
    assert "no sound card" not in console.text
    assert "no sound card" in termdeck.run("hooks").stdout


def test_a_hook_is_not_run_for_the_sessions_that_it_starts(termdeck, log):
    termdeck.configure(hook("started", f'event=$(cat); {PROGRAM} new; echo "$event" >> {log}'))
    termdeck.new(name="first")
    events(log, 1)
    # Events are taken in order, so a run for the hook's own session would come before this one's.
    termdeck.new(name="second")
    assert [one["name"] for one in events(log, 2)] == ["first", "second"]
    assert len(termdeck.call("ls")) == 4


def test_a_storm_waits_in_a_bounded_queue_and_a_reload_empties_it(termdeck, log):
    termdeck.configure(hook("signal", f"echo $$ >> {log}; sleep 600", "timeout = 600"))
    for _ in range(QUEUE_LIMIT // 20 + 1):  # One program may raise only 20 at once.
        termdeck.new("sh", "-c", "seq -f '<<<RALPHTERM:FAILED:%g>>>' 20")
    until(lambda: termdeck.call("hooks")[0]["dropped"], lambda: termdeck.call("hooks"))
    assert termdeck.call("hooks")[0]["waiting"] == QUEUE_LIMIT
    (pid,) = log.read_text().split()
    termdeck.configure(hook("started", f"cat > {log}"))
    termdeck.run("server", "reload")
    termdeck.new()
    until(lambda: '"started"' in log.read_text())
    termdeck.run("server", "stop")
    until(lambda: not is_running(int(pid)))
