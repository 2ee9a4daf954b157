import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from termdeck.agents.copilot.headless import DIALECT
from termdeck.agents.headless.base import HeadlessResult, WorkerRights
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.job import Trouble


@pytest.fixture
def rights(tmp_path):
    (workspace := tmp_path / "shop").mkdir()
    return WorkerRights("edits", str(tmp_path / "handoff"), workspace=str(workspace))


def read(*events):
    result = HeadlessResult()
    for kind, data in events:
        DIALECT.read({"type": kind, **(data if kind == "result" else {"data": data})}, result)
    return result


def decision(rights, tool, **given):
    """Run the hook as Copilot does: with bash, in the plugin's folder."""
    grant = DIALECT.grant(rights, {})
    plugin = Path(grant.arguments[grant.arguments.index("--plugin-dir") + 1])
    (hook,) = json.loads((plugin / "hooks.json").read_text())["hooks"]["permissionRequest"]
    asked = json.dumps({"cwd": rights.workspace, "toolName": tool, "toolInput": given})
    printed = subprocess.check_output(
        ["bash", "-c", hook["bash"]], input=asked, text=True, cwd=plugin, env=os.environ | grant.env
    )
    return json.loads(printed).get("behavior")


def test_the_hook_judges_commands_and_leaves_the_rest_to_the_rules(rights):
    assert decision(rights, "bash", command="mkdir new") == "allow"
    assert decision(rights, "bash", command="rm ../elsewhere") == "deny"
    assert decision(replace(rights, mode="read-only"), "bash", command="mkdir new") == "deny"
    assert decision(replace(rights, headless=False), "bash", command="rm ../elsewhere") is None
    assert decision(rights, "edit", file_path=f"{rights.workspace}/.git/config") == "deny"
    assert decision(rights, "edit", file_path=f"{rights.workspace}/a") is None


def test_without_its_hook_a_worker_may_run_no_more_than_its_checks_and_file_commands(rights):
    words = DIALECT.grant(replace(rights, checks=["make test"], forbidden=["rm *"]), {}).arguments
    programs = ("make", "mkdir", "touch", "cp", "mv", "rmdir")
    assert [word.removeprefix("--allow-tool=") for word in words if "shell" in word] == [
        "shell(make test)",
        *(f"shell({program}:*)" for program in programs),
    ]
    reviewer = replace(rights, mode="read-only", contained=True, commands=["make *"])
    words = DIALECT.grant(reviewer, {}).arguments
    assert {"--deny-tool=write", "--allow-tool=shell(make:*)"} <= {*words}
    assert not {"--plugin-dir", "--allow-all", "--allow-tool=write"} & {*words}


def test_a_turn_has_its_last_words_and_what_was_denied():
    result = read(
        ("tool.execution_start", {"toolCallId": "1", "arguments": {"command": "rm ../a"}}),
        ("tool.execution_complete", {"toolCallId": "1", "error": {"code": "denied"}}),
        ("model.call_failure", {"statusCode": 500}),
        ("assistant.message", {"content": "Done.", "model": "gpt-5"}),
        ("result", {"sessionId": "id", "exitCode": 0}),
    )
    assert (result.finished, result.text, result.error, result.retrying) == (True, "Done.", "", "")
    assert (result.conversation, result.denied) == ("id", ["$ rm ../a"])


def test_a_worker_that_was_ended_in_mid_turn_has_not_finished():
    began, ended = ("assistant.turn_start", {}), ("result", {"exitCode": 0})
    calling = ("assistant.message", {"content": "I will look.", "toolRequests": [{}]})
    assert not read(began, calling, ended).finished
    assert read(began, calling, began, ("assistant.message", {}), ended).finished


@pytest.mark.parametrize(
    ("status", "message", "trouble"),
    [
        (401, "Authentication failed with provider", Trouble.LOGIN),
        (429, "429 Sorry", Trouble.LIMIT),
        (503, "Failed to get response from the AI model", Trouble.OUTAGE),
        (402, "You've run out of your included AI credits for the month.", Trouble.LIMIT),
        (0, "You've reached your weekly rate limit.", Trouble.LIMIT),
        (0, "You've hit the rate limit for this model.", Trouble.LIMIT),
        (400, "400 Bad request", None),
    ],
)
def test_its_errors(status, message, trouble):
    failure = {"statusCode": status, "message": message}
    result = read(("session.error", failure), ("result", {"exitCode": 1}))
    assert message in result.error and trouble_in(result.error) is trouble


def test_only_a_worker_with_a_screen_needs_trust(log):
    assert DIALECT.needs_trust(Path("/shop/src"), log.env, headless=False)
    assert not DIALECT.needs_trust(Path("/shop/src"), log.env, headless=True)
    (log.home / "config.json").write_text('// Managed\n{"trustedFolders": ["/shop"]}')
    assert not DIALECT.needs_trust(Path("/shop/src"), log.env, headless=False)
