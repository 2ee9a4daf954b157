import json
import os
import subprocess
import sys

import pytest

from termdeck.agents.headless import relay
from termdeck.agents.headless.base import HeadlessResult, WorkerRights
from termdeck.agents.headless.dialects import OutputReader
from termdeck.agents.headless.trouble import trouble_in
from termdeck.agents.qwen.headless import DIALECT
from termdeck.core.conversation import Usage
from termdeck.core.job import Trouble

# It asks about each call in its prompt, and replies with the names of those that were allowed.
AGENT = """
import json, sys
def send(**message): print(json.dumps(message), flush=True)
def heard(): return json.loads(sys.stdin.readline())
heard()
allowed = []
for name, (tool, given) in json.loads(heard()["message"]["content"]).items():
    send(type="control_request", request_id=name, request={"tool_name": tool, "input": given})
    answer = heard()["response"]
    allowed += [answer["request_id"]] if answer["response"]["behavior"] == "allow" else []
usage = {"input_tokens": 100, "cache_read_input_tokens": 60, "output_tokens": 7}
send(type="result", result=" ".join(allowed), usage=usage, permission_denials=[])
sys.stdin.read()
"""


@pytest.mark.parametrize(
    ("mode", "allowed"),
    [
        ("read-only", "ls"),
        ("edits", "ls mkdir inside"),
        ("full", "ls mkdir elsewhere inside beyond escaped git fetch"),
    ],
)
def test_the_guard_answers_what_it_asks(tmp_path, mode, allowed):
    (work := tmp_path / "work").mkdir()
    (tmp_path / "handoff").mkdir()
    calls = {
        "ls": ("run_shell_command", {"command": "ls"}),
        "mkdir": ("run_shell_command", {"command": "mkdir new"}),
        "elsewhere": ("run_shell_command", {"command": "rm a", "directory": str(tmp_path)}),
        "inside": ("write_file", {"file_path": f"{work}/a"}),
        "beyond": ("tool_call", {"name": "edit", "arguments": {"file_path": f"{tmp_path}/a"}}),
        "escaped": ("write_file", {"file_path": f"{work}/.git "}),
        "git": ("write_file", {"file_path": f"{work}/.git/config"}),
        "fetch": ("web_fetch", {"url": "http://example.invalid"}),
    }
    (prompt := tmp_path / "prompt").write_text(json.dumps(calls))
    wanted = {"command": [sys.executable, "-c", AGENT], "dialect": "qwen", "prompt": str(prompt)}
    (tmp_path / relay.COMMAND_FILE).write_text(json.dumps(wanted))
    rights = WorkerRights(mode, str(tmp_path / "handoff"), workspace=str(work))
    command = [sys.executable, "-m", relay.__name__, tmp_path]
    subprocess.run(command, env=os.environ | rights.variables(), check=True, capture_output=True)

    reader = OutputReader(tmp_path / relay.OUTPUT_FILE, DIALECT)
    reader.advance(ended=True)
    result = reader.result
    assert (result.finished, result.text, result.usage) == (True, allowed, Usage(40, 7, 60))
    assert len(result.denied) == len(calls) - len(allowed.split())


@pytest.mark.parametrize(
    ("event", "trouble"),
    [
        ({"error": {"message": "[API Error: 401 No]"}}, Trouble.LOGIN),
        ({"error": {"message": "Quota exhausted: it will reset soon"}}, Trouble.LIMIT),
        ({"type": "retrying", "error": "API Error: 429 Usage limit reached"}, Trouble.LIMIT),
    ],
)
def test_a_trouble_ends_the_turn(event, trouble):
    DIALECT.read({"type": "result", "is_error": True} | event, result := HeadlessResult())
    assert (result.finished, trouble_in(result.error)) == (True, trouble)


def test_an_outage_is_left_to_its_retries():
    DIALECT.read({"type": "retrying", "error": "API Error: 503"}, result := HeadlessResult())
    assert (result.finished, result.retrying) == (False, "API Error: 503")


def test_trust_counts_only_where_the_user_has_turned_it_on(tmp_path):
    env, project = {"QWEN_HOME": str(tmp_path)}, tmp_path / "shop"
    assert not DIALECT.needs_trust(project, env, headless=False)
    (tmp_path / "settings.json").write_text(
        '{"security": {"folderTrust": {"enabled": true}}} // on'
    )
    assert DIALECT.needs_trust(project, env, headless=False)
    (tmp_path / "trustedFolders.json").write_text(json.dumps({f"{project}2": "TRUST_PARENT"}))
    assert not DIALECT.needs_trust(project, env, headless=False)
