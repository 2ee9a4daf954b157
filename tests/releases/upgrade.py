"""Install this version over the last release while its agents work: `make test-upgrade`."""

import json
import urllib.request

import pytest

from termdeck import __version__
from tests.harness.agents import REAL_AGENTS, await_request, prepare_real, submit
from tests.harness.product import is_running
from tests.harness.waiting import PATIENCE, until
from tests.plans.driver.running import Plans, numbered, step
from tests.releases.installed import Installed
from tests.releases.sample import as_then
from tests.releases.wheels import LAST_COMMIT, LAST_VERSION, has_last_release

CONFIG = """\
theme = "midnight"

[keys]
prefix = ["ctrl+space", "f12"]

[http]
enabled = true
address = "127.0.0.1:0"

[plans]
allow = "sh {scripts}/wait.sh"
"""
SESSION_FIELDS = ("id", "name", "agent", "cwd", "project", "conversation", "tab", "pid")


@pytest.fixture
def termdeck(paths, tmp_path, monkeypatch):
    if not has_last_release():
        pytest.skip(f"THE UPGRADE WAS NOT TESTED: this checkout lacks the commit {LAST_COMMIT}")
    monkeypatch.setenv("SHELL", "/bin/sh")
    # Or Claude Code gives up on the command with which the run's worker waits for the upgrade.
    for name in ("BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS"):
        monkeypatch.setenv(name, "1200000")
    (tmp_path / "shop").mkdir()
    monkeypatch.chdir(tmp_path / "shop")
    product = Installed(paths, tmp_path / "shop", tmp_path / "venv", monkeypatch)
    yield product
    product.clean_up()
    assert "Traceback" not in product.log()


def leave_a_run_under_way(plans):
    """Its first step gets done, and a real agent stays in the middle of its second."""
    began, go = plans.scripts / "began", plans.scripts / "go"
    plans.script(wait=f"touch {began}; until [ -e {go} ]; do sleep 0.1; done")
    before, during, after = (
        f"{step(name)}\n\n   WRITE: {name}.txt {name}" for name in ("before", "during", "after")
    )
    during += f"\n\n   RUN: sh {plans.scripts}/wait.sh"
    options = {"attempts": 1, "idle_timeout": 1200, "review_command": plans.worker}
    plans.start(numbered(before, during, after), agent="claude", **options)


def leave_agents_waiting(termdeck):
    """Each has had a turn, and waits for an approval in its second. One has a third queued."""
    for agent in REAL_AGENTS:
        termdeck.new(agent=agent, name=agent, permission="ask", tab=True)
    for turn in ("first", "second"):
        for agent in REAL_AGENTS:
            patiently(termdeck, lambda agent=agent: is_ready(termdeck, agent))
            submit(termdeck, agent, f"RUN: touch {agent}.{turn} SAY: {agent} is done")
        patiently(termdeck, lambda: len(termdeck.call("signals", pending=True)) == 3)
        if turn == "first":
            finish_turns(termdeck, turn)
    termdeck.call("prompt", session="claude", text="SAY: The queue went on")


def is_ready(termdeck, agent):
    seen = termdeck.call("explain", session=agent)
    return (seen["state"], seen["input_box"]) == ("idle", "empty")


def finish_turns(termdeck, turn):
    for agent in REAL_AGENTS:
        termdeck.run("approve", agent)
        patiently(termdeck, (termdeck.folder / f"{agent}.{turn}").exists)
        patiently(termdeck, lambda agent=agent: undo_number(termdeck, f"{agent}.{turn}"))


def patiently(termdeck, condition):
    """On a busy machine, four agents that start at once take minutes."""

    def describe():
        return "\n".join([*map(termdeck.screen, REAL_AGENTS), termdeck.log()])

    return until(condition, describe, timeout=4 * PATIENCE)


def undo_number(termdeck, name):
    """The checkpoint of the turn that made this file, once there is one."""
    turns = [one for one in termdeck.call("checkpoint list") if one["kind"] == "after-turn"]
    return next((one["number"] for one in turns if name in one["label"]), None)


def what_is_stored(termdeck):
    """What commands print of the settings, checkpoints, transcripts and the run's first step."""
    turns = [undo_number(termdeck, f"{agent}.first") for agent in REAL_AGENTS]
    lines = ["project list", "config get keys.prefix", "config get sidebar.width"]
    lines += [f"checkpoint show {one}" for one in ("morning", *turns)]
    return {line: termdeck.json(*line.split()) for line in lines} | {
        "diffs": [termdeck.run("checkpoint", "diff", one).stdout for one in turns],
        "transcripts": [first_turn_of(termdeck, agent) for agent in REAL_AGENTS],
        "step": termdeck.call("plan status")["steps"][0],
    }


def said_in(termdeck, session):
    shown = termdeck.run("transcript", "export", session, "--format", "json").stdout
    return [(one["kind"], one["text"]) for one in json.loads(shown)["entries"]]


def first_turn_of(termdeck, agent):
    """The turn that waits is left out, since the agent may still be writing it to its log."""
    end = ("assistant", f"{agent} is done")
    until(lambda: end in said_in(termdeck, agent))
    said = said_in(termdeck, agent)
    return said[: said.index(end) + 1]


def over_http(termdeck, token, path):
    url = until(lambda: termdeck.call("server status")["http"]) + path
    request = urllib.request.Request(url, headers={"Authorization": f"Bearer {token}"})
    with urllib.request.urlopen(request) as answer:
        return json.load(answer)


def use_the_deck_and_the_shell(termdeck, deck):
    deck.see("3 waiting")
    termdeck.call("focus", session="shell")
    deck.see("kept-42")
    deck.type('echo "$kept!"\r')
    deck.see("42!")
    assert "\n".join(map(str, range(1, 301))) in termdeck.screen("shell", scrollback=True)


def request_of(termdeck, agent):
    request = await_request(termdeck, termdeck.session(agent)["id"])
    return request["id"], request["command"]


def answer_the_agents(termdeck, requests):
    assert {agent: request_of(termdeck, agent) for agent in REAL_AGENTS} == requests
    finish_turns(termdeck, "second")
    for agent in REAL_AGENTS:
        prompt = ("user", f"RUN: touch {agent}.second SAY: {agent} is done")
        assert said_in(termdeck, agent).count(prompt) == 1
    until(lambda: ("assistant", "The queue went on") in said_in(termdeck, "claude"))


def finish_the_run(plans):
    plans.release()
    watched = plans.termdeck.run("plan", "watch").stdout
    steps = plans.status()["steps"]
    assert [(one["verified"], one["attempts"]) for one in steps] == [(True, 1)] * 3, watched
    assert "were not run before the work" in str(steps[1])
    plans.termdeck.run("plan", "merge")
    assert (plans.folder / "during.txt").read_text() == "during\n"


def undo_and_import(termdeck, bundle):
    """Claude Code's second turn began under one version and ended under the other."""
    for name in ("claude.second", "codex.first"):
        number = until(lambda name=name: undo_number(termdeck, name))
        told = termdeck.run("checkpoint", "undo", number, "--file", name, input="y\na\n")
        assert not (termdeck.folder / name).exists(), told
    termdeck.call("close", session="claude")
    [imported] = termdeck.json("bundle", "import", bundle)["sessions"]
    assert ("assistant", "claude is done") in said_in(termdeck, imported["id"])


@pytest.mark.timeout(1200)
def test_nothing_ends_and_nothing_is_lost(termdeck):
    termdeck.install(LAST_VERSION)
    plans = Plans(termdeck)
    plans.init()
    prepare_real(termdeck)
    termdeck.configure(CONFIG.format(scripts=plans.scripts))
    deck = termdeck.console([termdeck.program], size=(160, 45))
    deck.see("SESSIONS")
    assert termdeck.call("server status")["version"] == LAST_VERSION
    termdeck.run("checkpoint", "create", "morning")
    termdeck.run("config", "set", "--stored", "sidebar.width", "31")
    leave_a_run_under_way(plans)
    shell = termdeck.new(name="shell", tab=True)
    termdeck.call("send", session=shell, text="kept=42; seq 300; echo kept-$kept", enter=True)
    leave_agents_waiting(termdeck)
    patiently(termdeck, (plans.scripts / "began").exists)
    bundle = termdeck.folder.with_name("claude.termdeck.zip")
    termdeck.run("bundle", "export", "claude", "--output", bundle)
    token = termdeck.run("server", "token").stdout.strip()
    stored = what_is_stored(termdeck)
    sessions = [{name: one[name] for name in SESSION_FIELDS} for one in termdeck.call("ls")]
    states = [one["state"] for one in plans.status()["steps"]]
    assert states == ["completed", "working", "submitted"]
    watcher = termdeck.console([termdeck.program, "plan", "watch"])
    watcher.see("under way")
    requests = {agent: request_of(termdeck, agent) for agent in REAL_AGENTS}

    termdeck.install(__version__)

    # This command needs no server, and must not migrate the database under the old one.
    termdeck.run("project", "list")
    assert termdeck.call("server status")["version"] == __version__
    assert as_then(termdeck.json("ls"), sessions) == sessions
    assert all(is_running(one["pid"]) for one in sessions)
    assert as_then(what_is_stored(termdeck), stored) == stored
    assert len(over_http(termdeck, token, "/v1/sessions")) == len(sessions)
    use_the_deck_and_the_shell(termdeck, deck)
    watcher.see("was upgraded")
    answer_the_agents(termdeck, requests)
    finish_the_run(plans)
    undo_and_import(termdeck, bundle)
    assert deck.process.poll() is None
