import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from termdeck.agents.claude.channel import CHANNEL
from termdeck.core.gauges import ContextUse
from tests.harness.agents import start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask
from tests.workspace.checkouts import repository

NOTHING = "\x1b[0m"


def own_status_line(file, command, **more):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"statusLine": {"type": "command", "command": command, **more}}))


@pytest.fixture
def run(paths, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (_, settings), variables = CHANNEL.launch(set())
    paths.session_folder("s").mkdir(parents=True)

    def run(told="{}", project=tmp_path, **env):
        env = os.environ | variables | {"TERMDECK_SESSION": "s", **env}
        command = json.loads(settings)["statusLine"]["command"]
        env["CLAUDE_PROJECT_DIR"] = str(project)
        return subprocess.run(
            command, shell=True, input=told, env=env, text=True, capture_output=True
        )

    return run


def test_the_users_strongest_status_line_runs_as_it_would_alone(run, tmp_path):
    checkout, told = tmp_path / "it's a repo", '{"session_id": "c", "cwd": "a\\\\b $HOME %s é"}\n'
    project = checkout / "sub"
    project.mkdir(parents=True)
    repository(checkout)
    assert run(told, project).stdout == NOTHING
    own_status_line(Path.home() / ".claude/settings.json", "cat; echo 'two'; echo oh >&2; exit 3")
    ran = run(told, project)
    assert (ran.stdout, ran.stderr, ran.returncode) == (told + "two\n", "oh\n", 3)
    files = [project / ".claude/settings.json", project / ".claude/settings.local.json"]
    for number, file in enumerate([*files, checkout / ".claude/settings.local.json"]):
        own_status_line(file, f"echo {number}")
        assert run(told, project).stdout == f"{number}\n"
    file.write_text("{ broken")
    assert run(told, project).stdout == "1\n"
    files[1].unlink()
    assert run(told, project).stdout == "0\n"
    own_status_line(tmp_path / "work/settings.json", "echo work")
    assert run(CLAUDE_CONFIG_DIR=str(tmp_path / "work")).stdout == "work\n"
    # It still runs when nothing can be kept.
    assert run(told, project, TERMDECK_SESSION="gone").stdout == "0\n"


def test_python_runs_again_only_when_the_settings_change(run, paths):
    own_status_line(file := Path.home() / ".claude/settings.json", "echo mine")
    os.utime(file, (time.time() - 5,) * 2)
    run('{"session_id": "c"}')
    found = (cache := paths.session_folder("s") / "status/own").stat()
    assert run('{"session_id": "c"}').stdout == "mine\n"
    assert cache.stat().st_mtime_ns == found.st_mtime_ns


def test_what_it_is_told_is_kept_but_for_the_conversations_name(run, paths):
    def tell(conversation, cost, **more):
        told = {"session_id": conversation, "session_name": 'hunter2 ","model":', "model": {}}
        run(json.dumps(told | {"cost": {"total_cost_usd": cost}} | more, separators=",:"))
        return CHANNEL.reading(folder, conversation)

    folder = paths.session_folder("s")
    assert tell("a", 2).bill.cost_usd == 0
    reading = tell("a", 5, context_window={"context_window_size": 200, "used_percentage": 10})
    assert (reading.bill.cost_usd, reading.context) == (3, ContextUse(20, 200))
    tell("b", 0)
    assert tell("a", 9, rate_limits={"five_hour": "?"}, context_window=[]).bill.cost_usd == 0
    assert tell("../escape", 1) is None and run("not json").stdout == NOTHING
    assert not any("hunter2" in file.read_text() for file in (folder / "status").iterdir())


def test_settings_that_claude_is_told_to_leave_unread_run_nothing():
    (_, settings), _ = CHANNEL.launch({"--setting-sources"})
    assert json.loads(settings).keys() == {"hooks"}


@pytest.mark.agents
def test_real_claude_tells_its_cost_and_looks_as_before(termdeck):
    def footer(session):
        return termdeck.screen(session).rstrip().rpartition("─\n")[2].split("\n")

    def costs():
        usage = termdeck.call("usage")
        rows = [*usage["sessions"], usage["today"]]
        return [(round(one["cost_usd"] or 0, 4), one["estimated_tokens"]) for one in rows]

    session = start_agent(termdeck, "claude", prompt="SAY: one", name="named")
    until(lambda: costs() == [(0.0064, 0)] * 2, costs)
    assert len(footer(session)) == 1
    context = {"tokens": 1200, "size": 1_000_000, "percent": 0, "estimated": False}
    assert termdeck.session(session)["context"] == context

    own = "grep -o display_name; echo '❯ 1. second'"
    own_status_line(termdeck.folder / ".claude/settings.local.json", own, padding=4)
    fork = termdeck.call("fork", session=session)
    ask(termdeck, fork, "SAY: two")
    until(lambda: costs() == [(0.0064, 0), (0.0064, 0), (0.0128, 0)], costs)
    assert footer(fork)[:2] == ["      display_name", "      ❯ 1. second"]
    assert termdeck.call("explain", session=fork)["input_box"] == "empty"
