import json
import subprocess
from pathlib import Path

import pytest

from termdeck.agents.launch import Launch, eased, invocation
from termdeck.agents.qwen.settings import DEFAULTS_VARIABLE
from tests.agents.qwen.test_profile import PROFILE


def launched(folder, mode="ask", arguments=(), **env):
    planned = invocation(PROFILE, Launch(arguments, permission=mode), "sh")
    return eased(planned, PROFILE, mode, str(folder), {"QWEN_HOME": str(folder), **env})


def has_subagents(planned):
    return not any(word.startswith("--exclude-tools=agent") for word in planned.command)


def run_hook(planned, call):
    settings = json.loads(Path(planned.env[DEFAULTS_VARIABLE]).read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    return subprocess.run(["sh", "-c", command], input=call, text=True, capture_output=True)


def asks(planned, folder, tool, own="auto-edit", agent="helper", **given):
    call = {"session_id": "one", "cwd": str(folder), "permission_mode": own, "agent_id": agent}
    done = run_hook(planned, json.dumps({**call, "tool_name": tool, "tool_input": given}))
    return bool(json.loads(done.stdout))


def test_it_has_subagents_only_where_the_hook_will_run(paths, tmp_path):
    held = launched(tmp_path)
    assert has_subagents(held) and has_subagents(launched(tmp_path, **held.env))
    assert not has_subagents(launched(tmp_path, arguments=["--bare"]))
    assert not has_subagents(launched(tmp_path, QWEN_SANDBOX="docker"))
    (own := tmp_path / "defaults.json").write_text("{}")
    assert not has_subagents(launched(tmp_path, **{DEFAULTS_VARIABLE: str(own)}))
    (tmp_path / "settings.json").write_text('{"disableAllHooks": true}')
    assert not has_subagents(launched(tmp_path, "edits"))
    assert has_subagents(launched(tmp_path, "full"))


@pytest.mark.parametrize(
    ("mode", "tool", "given", "expected"),
    [
        ("ask", "edit", {"file_path": "a"}, True),
        ("ask", "read_file", {"file_path": "a"}, False),
        ("ask", "web_fetch", {"url": "a"}, True),
        ("ask", "run_shell_command", {"command": "rm a"}, False),
        ("ask", "run_shell_command", {"command": "rm a", "own": "yolo"}, True),
        ("edits", "edit", {"file_path": "a"}, False),
        ("edits", "edit", {"file_path": "out/a"}, True),
        ("edits", "edit", {"file_path": ".qwen/settings.json"}, True),
        ("edits", "tool_call", {"name": "edit", "arguments": {"file_path": "../a"}}, True),
    ],
)
def test_what_the_hook_asks_about(paths, tmp_path, mode, tool, given, expected):
    (tmp_path / "out").symlink_to(tmp_path.parent)
    assert asks(launched(tmp_path, mode), tmp_path, tool, **given) == expected


def test_a_mode_that_the_user_picks_in_the_pane_is_the_subagents_too(paths, tmp_path):
    planned = launched(tmp_path)
    for chosen, expected in (("yolo", False), ("default", True)):
        assert not asks(planned, tmp_path, "agent", chosen, agent=None)
        assert asks(planned, tmp_path, "edit", "yolo", file_path="a") == expected


def test_a_hook_that_fails_stops_the_call(paths, tmp_path):
    assert run_hook(launched(tmp_path), "{").returncode == 2
