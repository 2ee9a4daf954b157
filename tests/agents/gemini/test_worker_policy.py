import json
import tomllib
from pathlib import Path

import pytest

from termdeck.agents.gemini.worker_policy import with_policy
from termdeck.agents.headless.base import WorkerRights
from termdeck.core.errors import TermdeckError


def launched(home, *arguments, **rights):
    given = WorkerRights("edits", str(home), workspace=str(home / "shop"), **rights)
    return with_policy(["gemini", *arguments], given, {"HOME": str(home)})


def decisions(command, tool):
    rules = tomllib.loads(Path(command[1].removeprefix("--policy=")).read_text())["rule"]
    return [(one["decision"], one.get("commandPrefix")) for one in rules if one["toolName"] == tool]


def write_rule(file, decision, start, priority):
    file.parent.mkdir(parents=True, exist_ok=True)
    rule = f'decision = "{decision}"\ncommandPrefix = "{start}"\npriority = {priority}'
    file.write_text(f'[[rule]]\ntoolName = "run_shell_command"\n{rule}')


def test_the_users_rules_keep_their_order_and_allow_nothing(tmp_path):
    write_rule(tmp_path / ".gemini/policies/a.toml", "deny", "git", 310)
    write_rule(tmp_path / ".gemini/policies/b.toml", "allow", "git log", 500)
    write_rule(tmp_path / ".gemini/extensions/one/policies/a.toml", "deny", "rm", 900)
    tools = {"allowed": ["run_shell_command(ls)"], "exclude": ["replace"]}
    (tmp_path / ".gemini/settings.json").write_text(json.dumps({"tools": tools}))
    command = launched(tmp_path)
    assert command[2:] == [f"--policy={tmp_path}/.gemini/policies"]
    assert decisions(command, "run_shell_command") == [
        ("ask_user", "git log"),
        ("deny", "git"),
        ("ask_user", "ls"),
        ("deny", None),
        ("deny", "rm"),
        ("ask_user", None),
    ]
    assert decisions(command, "replace")[0] == ("deny", None)


def test_a_policy_among_its_arguments_is_kept(tmp_path):
    write_rule(own := tmp_path / "own.toml", "deny", "rm", 1)
    command = launched(tmp_path, "--policy", str(own))
    assert command[2:] == ["--policy", str(own)]
    assert decisions(command, "run_shell_command")[0] == ("deny", "rm")


def test_a_tool_that_termdecks_policy_denies_is_taken_away(tmp_path):
    rule = {"decision": "deny", "tool": ["mcp__notes__save"], "command": [], "path": []}
    assert decisions(launched(tmp_path, policies=[[rule]]), "save") == [("deny", None)]


def test_it_does_not_start_if_an_admin_policy_would_outrank_a_denial(tmp_path):
    write_rule(admin := tmp_path / "admin.toml", "allow", "rm", 1)
    with pytest.raises(TermdeckError, match="admin policy"):
        launched(tmp_path, f"--admin-policy={admin}", forbidden=["rm *"])
