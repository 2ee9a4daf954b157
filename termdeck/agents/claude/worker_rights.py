"""Give Claude Code a worker's rights: its own rules and sandbox, and a hook for the rest."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.hook import hook_command, why_not_call, why_not_sandboxed
from termdeck.agents.headless.base import WhyNot, WorkerRights
from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json, mapping, object_in, string

_MODES = {"read-only": "manual", "edits": "acceptEdits", "full": "bypassPermissions"}
_EDITING = ("Edit", "Write", "NotebookEdit")
_RUN_WHEN_TRUSTED = (".claude/settings.json", ".claude/settings.local.json", ".mcp.json")


def arguments_for(access: WorkerRights) -> list[str]:
    arguments = ["--add-dir", access.folder]
    if access.headless:
        arguments += ["--permission-mode", _MODES[access.mode]]
    if access.headless and access.budget_usd:
        arguments += ["--max-budget-usd", f"{access.budget_usd + 1e-6:.6f}"]
    if settings := _settings(access):
        arguments += ["--settings", json.dumps(settings)]
    if access.mode == "read-only":
        # The user's own settings may allow these.
        arguments += ["--disallowedTools", *_EDITING]
    if rules := ["Bash"] if access.any_command else [f"Bash({one})" for one in access.patterns]:
        arguments += ["--allowedTools", *rules]
    return arguments


def _settings(access: WorkerRights) -> Json:
    settings: dict[str, object] = {}
    if access.forbidden and access.mode != "full":
        settings["permissions"] = {"ask": [f"Bash({one})" for one in access.forbidden]}
    if access.mode == "full" or access.contained:
        return settings
    if access.headless:
        command = shlex.join(hook_command("claude"))
        hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}
        # It asks about no reading, no edit in its folder, and no command in its sandbox.
        before = {"PreToolUse": [{**hook, "matcher": "*"}]} if access.policies else {}
        settings["hooks"] = {"PermissionRequest": [hook], **before}
    if access.mode == "edits":
        # Where it cannot start its sandbox, Claude Code asks about each command as usual.
        programs = dict.fromkeys(one for check in access.checks for one in grants_for(check))
        settings["sandbox"] = {
            "enabled": True,
            "autoAllowBashIfSandboxed": True,
            # A check may need the network, or a cache outside the workspace.
            "excludedCommands": [*access.commands, *(one for one in programs if one[-1] == "*")],
            # It would let a worktree write to the repository, and so to the user's branches.
            "filesystem": {"denyWrite": [access.repository] if access.repository else []},
        }
    return settings


def answer_hook(request: Json, why_not: WhyNot) -> Json:
    if request.get("hook_event_name") == "PreToolUse":
        return _before_call(request["tool_name"], mapping(request["tool_input"]), request["cwd"])
    why = why_not(string(mapping(request.get("tool_input")).get("command")), request["cwd"])
    decision = {"behavior": "deny", "message": why} if why else {"behavior": "allow"}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _before_call(tool: str, given: Json, cwd: str) -> Json:
    if tool == "Bash":
        why = why_not_sandboxed(string(given.get("command")), cwd)
    else:
        named = (string(given.get(key)) for key in ("file_path", "notebook_path", "path"))
        why = why_not_call(tool, [str(Path(cwd, one)) for one in named if one], tool in _EDITING)
    decision = {"permissionDecision": "deny", "permissionDecisionReason": why}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}} if why else {}


def lacks_trust(project: Path, env: Mapping[str, str], headless: bool) -> bool:
    """Headless, it shows no dialog, and runs a folder's hooks and servers as if it were trusted."""
    if headless and not any((project / name).exists() for name in _RUN_WHEN_TRUSTED):
        return False
    config = object_in(agent_folder(env, "CLAUDE_CONFIG_DIR", "") / ".claude.json")
    known = mapping(config.get("projects"))
    # A repository does not inherit the trust of a folder above it.
    places = [project] if (project / ".git").exists() else [project, *project.parents]
    return not any(mapping(known.get(str(one))).get("hasTrustDialogAccepted") for one in places)
