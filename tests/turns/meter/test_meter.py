"""The meter in the running product, on the scripted agent and on logs that the tests write."""

import json
import subprocess
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psutil
import pytest

from tests.harness.agents import install_fake, start_agent, submit, write_fake
from tests.harness.waiting import until
from tests.prompts.conversing import ask

TURN = 1280
"""The tokens of each of the scripted agent's replies."""
PRICED = "claude-sonnet-4-5"
STAND_INS = """
[agents.claude]
program = '{0}'

[agents.logger]
program = '{0}'
start = ["{{new}}"]
log_format = "codex"
usage = "tokens"
"""


def today(termdeck):
    return termdeck.call("usage")["today"]


def iso(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


def append(log, *records):
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def claude_reply(at=None):
    at, usage = at or time.time(), {"input_tokens": 1200, "output_tokens": 80}
    message = {"id": f"m{at}", "model": PRICED, "content": "so", "usage": usage}
    return {"type": "assistant", "uuid": f"u{at}", "timestamp": iso(at), "message": message}


def install_stand_ins(termdeck):
    """Agents that only echo, so that the test writes their logs."""
    program = termdeck.folder.parent / "stand-in"
    program.write_text("#!/bin/sh\ncat\n")
    program.chmod(0o755)
    termdeck.configure(STAND_INS.format(program))


@pytest.mark.slow
def test_nothing_is_counted_twice_or_lost_in_a_sessions_life(termdeck):
    install_fake(termdeck)
    session = start_agent(termdeck, "fake", model=PRICED)
    first = termdeck.session(session)["conversation"]
    ask(termdeck, session, "SAY: one")
    submit(termdeck, session, "/clear")
    until(lambda: termdeck.session(session)["conversation"] != first)
    ask(termdeck, session, "SAY: two")
    submit(termdeck, session, f"/resume {first}")
    until(lambda: termdeck.session(session)["conversation"] == first)
    assert today(termdeck)["tokens"] == 2 * TURN

    submit(termdeck, session, "HOLD: go\nSAY: unwatched")
    termdeck.await_state(session, "working")
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    log = Path.home() / ".claude/projects/fake" / f"{first}.jsonl"
    until(lambda: '"text": "unwatched"' in log.read_text())
    termdeck.call("close", session=session)
    assert today(termdeck)["tokens"] == 3 * TURN

    termdeck.call("resume", session=session)
    ask(termdeck, session, "SAY: four")
    fork = termdeck.call("fork", session=session)
    ask(termdeck, fork, "SAY: five")
    bundle = termdeck.run("bundle", "export", session).stdout.strip()
    for one in (session, fork):
        termdeck.call("close", session=one)
    [imported] = termdeck.json("bundle", "import", bundle)["sessions"]
    [copy] = log.parents[1].glob(f"*/{imported['conversation']}.jsonl")
    copy.rename(log.with_name(copy.name))  # The scripted agent has one folder for all.
    termdeck.call("resume", session=imported["id"])
    termdeck.await_state(imported["id"], "idle")
    termdeck.kill_server()

    usage = termdeck.json("usage")
    assert (usage["today"]["tokens"], usage["today"]["cost"]) == (5 * TURN, "~$0.02")
    [entry] = usage["entries"]
    keys = [entry[key] for key in ("day", "project", "agent", "model")]
    assert keys == [date.today().isoformat(), termdeck.folder.name, "fake", PRICED]
    assert termdeck.json("spending", "--all")["entries"] == []
    crossed = termdeck.run("usage", "--by", "agent", "--by", "model").stdout.splitlines()
    assert crossed[1].split() == ["fake", PRICED, str(5 * TURN), "~$0.02"]
    assert "cannot be negative" in termdeck.run("usage", "--days=-1", status=2).stderr


@pytest.mark.slow
def test_the_deck_marks_estimates_and_gaps_and_draws_a_chart(termdeck):
    install_fake(termdeck, f"[agents.mute]\nprogram = '{write_fake(termdeck)}'")
    session = start_agent(termdeck, "fake", model=PRICED, prompt="SAY: one\nTELL: two")
    user = termdeck.attach(size=(160, 40))
    user.see("~$0.01 today")
    mute = start_agent(termdeck, "mute", permission=None)
    submit(termdeck, mute, "SLOW: 0.3")
    user.see("~$0.01+ today")
    context = {"tokens": TURN, "size": 200_000, "percent": 1, "estimated": True}
    assert termdeck.session(session)["context"] == context
    user.type("\0U")
    for text in ("~$0.01+ in 30 days", "· · █", "CONTEXT", "~1%", "BY MODEL", PRICED, "$?"):
        user.see(text)
    agents = {one["agent"]: one["cost"] for one in termdeck.call("usage")["by_agent"]}
    assert agents == {"fake": "~$0.01", "mute": "unknown"}


@pytest.mark.slow
def test_claudes_own_figures_count_from_where_each_launch_begins(termdeck):
    install_stand_ins(termdeck)
    session = termdeck.new(agent="claude")
    conversation = termdeck.session(session)["conversation"]
    log = Path.home() / ".claude/projects/work" / f"{conversation}.jsonl"
    append(log, claude_reply(time.time() - timedelta(days=3).total_seconds()))

    def status_line():
        process = psutil.Process(termdeck.session(session)["pid"])
        words, env = process.cmdline(), process.environ()
        command = json.loads(words[words.index("--settings") + 1])["statusLine"]["command"]

        def tell(cost, **more):
            told = {"session_id": conversation, "cost": {"total_cost_usd": cost}, **more}
            subprocess.run(command, shell=True, env=env, input=json.dumps(told), text=True)

        return tell

    def spend(tell, cost, **more):
        append(log, claude_reply(time.time() - 0.02))  # A file's time may lag the clock.
        tell(cost, **more)

    tell = status_line()
    tell(10)
    assert today(termdeck)["cost"] == "$0.00"
    termdeck.kill_server()
    context = {"context_window_size": 200_000, "current_usage": {"input_tokens": 170_000}}
    limits = {"five_hour": {"used_percentage": 62, "resets_at": time.time() + 600}}
    spend(tell, 11.42, context_window=context, rate_limits=limits)
    user = termdeck.attach(size=(160, 40))
    user.see("claude 62% · $1.42 today", "ctx 85%")
    user.type("\0O")
    user.see("context 85%")

    termdeck.call("close", session=session)
    termdeck.call("resume", session=session)
    tell = status_line()
    tell(3)  # It was killed, and so goes on from an older total.
    assert today(termdeck)["cost"] == "$1.42"
    spend(tell, 4)
    usage = termdeck.call("usage")
    assert (usage["spent"]["cost"], usage["spent"]["tokens"]) == ("$2.42", 2 * TURN)
    # The conversation's cost also has its turn from before termdeck saw it.
    assert usage["sessions"][0]["cost_usd"] == pytest.approx(2.42 + 0.0048)


@pytest.mark.slow
def test_each_account_has_its_latest_windows_until_they_reset(termdeck, tmp_path):
    install_stand_ins(termdeck)
    now = time.time()

    def codex(home, told_at, **limits):
        env = {"CODEX_HOME": str(tmp_path / home)}
        session = termdeck.run("new", "--agent", "logger", env=env).stdout.strip()
        id = termdeck.session(session)["conversation"]
        info = {"last_token_usage": {"total_tokens": 50}, "model_context_window": 200}
        event = {"type": "token_count", "info": info, "rate_limits": limits}
        append(
            tmp_path / home / "sessions" / f"rollout-2030-01-01T00-00-00-{id}.jsonl",
            {"timestamp": iso(told_at), "type": "event_msg", "payload": event},
        )
        return session

    def window(used, minutes, resets_at):
        return {"used_percent": used, "window_minutes": minutes, "resets_at": resets_at}

    def used():
        accounts = termdeck.call("usage")["accounts"]
        return {a["name"]: {w["name"]: w["used_percent"] for w in a["windows"]} for a in accounts}

    later = now + 9000
    fresh = codex(".codex", now, primary=window(30, 300, later), secondary=window(9, 10080, later))
    codex(".codex", now - 60, primary=window(20, 300, later), secondary=None)
    codex(".codex-work", now, primary=window(99, 300, now - 1), secondary=window(5, 10080, later))
    expected = {"codex": {"5h": 30, "7d": 9}, "codex work": {"7d": 5}}
    assert used() == expected
    assert termdeck.session(fresh)["context"]["percent"] == 25
    termdeck.call("close", session=fresh)
    termdeck.kill_server()
    assert used() == expected
    resets = time.strftime("%Y-%m-%d %H:%M", time.localtime(later))
    assert f"codex work  7d      5%    {resets}" in termdeck.run("usage").stdout

    user = termdeck.attach(size=(200, 40))
    codex(".codex-full", now, primary=window(100, 300, time.time() + 8))
    user.see("codex full 100% until")
    user.lose("codex full")
    user.see("codex 30%")


@pytest.mark.agents
def test_the_real_agents_tell_their_windows(termdeck, monkeypatch):
    # Claude Code tells them only to a subscriber. The mock takes any token.
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-token-for-the-mock-model")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    began = time.time()
    for agent, used in (("claude", 41), ("codex", 62)):
        start_agent(termdeck, agent, prompt=f"WINDOW: {used}")
    termdeck.attach(size=(160, 30)).see("claude 41% · codex 62% · ~$0.01 today")
    for account in termdeck.call("usage")["accounts"]:
        [window] = account["windows"]
        assert window["name"] == "5h" and began < window["resets_at"] - 3599 < time.time() + 1
