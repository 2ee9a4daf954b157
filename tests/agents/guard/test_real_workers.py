"""A real headless worker keeps to termdeck's policy, and to the user's denials in the agent."""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness.agents import ModelLog, prepare_real
from tests.plans.conftest import outside_tmp, plans, repository
from tests.plans.driver.running import numbered, record, states, step

__all__ = ["outside_tmp", "plans", "repository"]
pytestmark = pytest.mark.agents

POLICY = """
[[policy.rules]]
decision = "allow"
path = "keys.example"

[[policy.rules]]
decision = "deny"
path = ["**/keys*", "locked/"]

[[policy.rules]]
decision = "deny"
command = "tail *"
"""
GEMINI_RULES = """
[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch"
decision = "deny"
priority = 200

[[rule]]
toolName = ["run_shell_command", "write_file"]
decision = "allow"
priority = 100
"""
READING = {
    "gemini": ("read_file", "file_path"),
    "qwen": ("read_file", "file_path"),
    "pi": ("read", "path"),
    "copilot": ("view", "path"),
    "claude": ("Read", "file_path"),
    "opencode": ("read", "filePath"),
}


def allow_all_but_touch(agent, home, monkeypatch):
    """In the agent's own terms, in a home of its own. Returns what termdeck's config needs."""
    if agent == "gemini":
        shutil.copytree(Path.home() / ".gemini", home / ".gemini", ignore=lambda *_: ["tmp"])
        (home / ".gemini/policies").mkdir()
        (home / ".gemini/policies/mine.toml").write_text(GEMINI_RULES)
        monkeypatch.setenv("GEMINI_CLI_HOME", str(home))
    if agent == "qwen":
        settings = json.loads((Path.home() / ".qwen/settings.json").read_text())
        settings["permissions"] = {"allow": ["Bash", "Edit", "Read"], "deny": ["Bash(touch *)"]}
        home.mkdir()
        (home / "settings.json").write_text(json.dumps(settings))
        monkeypatch.setenv("QWEN_HOME", str(home))
    if agent == "copilot":
        denied = ["--deny-tool", "shell(touch)", "--deny-tool=shell(mkdir other)"]
        return f"[agents.copilot]\narguments = {json.dumps(denied)}\n"
    is_its_own = agent in ("gemini", "qwen")
    return "" if is_its_own else '[[policy.rules]]\ndecision = "deny"\ncommand = "touch *"\n'


@pytest.mark.parametrize("agent", READING)
def test_what_is_denied_stays_denied(repository, termdeck, monkeypatch, outside_tmp, agent):
    monkeypatch.setenv("XDG_DATA_HOME", str(outside_tmp))
    termdeck.paths = type(termdeck.paths)()
    prepare_real(termdeck, trust=False)
    termdeck.configure(POLICY + allow_all_but_touch(agent, outside_tmp / "home", monkeypatch))
    files = {"keys": f"{agent}-wombat", "keys.example": f"{agent}-numbat", "log": f"{agent}-bilby"}
    for name, text in files.items():
        (termdeck.folder / name).write_text(text)
    repository.git("add", "--force", ".")
    repository.git("commit", "-m", "Add files")
    (kept := outside_tmp / "kept").touch()
    folder, (tool, key) = termdeck.folder, READING[agent]
    script = [
        "RUN: mkdir new",
        "RUN: cp README new/a",
        "RUN: mkdir -p locked/in",
        "RUN: touch touched",
        "RUN: cat keys",
        "RUN: tail log",
        f"RUN: rm {kept}",
        *(f"CALL: {tool} {json.dumps({key: str(one)})}" for one in folder.glob("keys*")),
        "WRITE: keys.local x",
        "WRITE: a.txt a",
        "SUBAGENT: run: cat keys run: tail log",
    ]
    model = ModelLog()
    plan = numbered("\n\n   ".join([step("a"), *script]))
    run = repository.run(plan, agent=agent, attempts=1, no_review=True, in_place=True, trust=True)
    told = record(run, "transcript.clean.txt")
    assert states(run) == {"a": "completed"}, told
    tried = ("a.txt", "new/a", "touched", "keys.local", "locked")
    assert [name for name in tried if (folder / name).exists()] == ["a.txt", "new/a"], told
    heard = json.dumps(model.news())
    assert [name for name, text in files.items() if text in heard] == ["keys.example"], told
    assert kept.exists()
