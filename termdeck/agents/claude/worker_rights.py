"""Give Claude Code a worker's rights: its own rules and sandbox, and a hook for the rest."""

import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.hook import hook_command
from termdeck.agents.headless.base import WhyNot, WorkerRights
from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json, mapping, parse_object, string

_MODES = {"read-only": "manual", "edits": "acceptEdits", "full": "bypassPermissions"}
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
        arguments += ["--disallowedTools", "Edit", "Write", "NotebookEdit"]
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
        settings["hooks"] = {"PermissionRequest": [hook]}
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
    why = why_not(string(mapping(request.get("tool_input")).get("command")), request["cwd"])
    decision = {"behavior": "deny", "message": why} if why else {"behavior": "allow"}
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def lacks_trust(project: Path, env: Mapping[str, str], headless: bool) -> bool:
    """Headless, it shows no dialog, and runs a folder's hooks and servers as if it were trusted."""
    if headless and not any((project / name).exists() for name in _RUN_WHEN_TRUSTED):
        return False
    known: Json = {}
    with suppress(OSError):
        text = (agent_folder(env, "CLAUDE_CONFIG_DIR", "") / ".claude.json").read_bytes()
        known = mapping(parse_object(text.decode(errors="replace")).get("projects"))
    # A repository does not inherit the trust of a folder above it.
    places = [project] if (project / ".git").exists() else [project, *project.parents]
    return not any(mapping(known.get(str(one))).get("hasTrustDialogAccepted") for one in places)
