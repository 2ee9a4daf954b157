"""`copilot --output-format json`. It prints no tokens, so those come from its log."""

import os
import re
import shlex
import textwrap
import uuid
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.copilot.denials import launch_words, may_be_denied, settings_text
from termdeck.agents.copilot.log_calls import is_refusal
from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.hook import hook_command, why_not_call
from termdeck.agents.guard.wording import REFUSED
from termdeck.agents.headless.base import (
    Dialect,
    Grant,
    HeadlessResult,
    WhyNot,
    WorkerRights,
    tool_line,
)
from termdeck.agents.logs.base import agent_folder
from termdeck.agents.logs.fields import Json, count, mapping, parse_object, string, strings
from termdeck.agents.trusted_folders import commented_json

_PLUGIN = Path(__file__).with_name("worker_plugin")
_GUARD_VARIABLE = "TERMDECK_WORKER_GUARD"
"""The command that the plugin's hook runs."""
_POLICY_VARIABLE = "TERMDECK_WORKER_HAS_POLICY"
"""While it is empty, no reading is judged, which saves starting the guard."""
_REPLY = "reply"
"""Stands among the calls under way for as long as the model owes its last words."""


class CopilotDialect(Dialect):
    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        arguments, variables = ["--add-dir", access.folder], access.variables()
        if not (access.any_command or access.contained):
            arguments += ["--plugin-dir", str(_PLUGIN)]
            variables[_GUARD_VARIABLE] = shlex.join(hook_command("copilot"))
            variables[_POLICY_VARIABLE] = "1" if access.policies else ""
        if not access.headless:
            return Grant(arguments, variables)
        # It would name its conversation only at the end, too late to follow what it spends.
        conversation = str(uuid.uuid4())
        arguments += ["--session-id", conversation, *_rules(access)]
        return Grant(arguments, {**variables, "COPILOT_ALLOW_ALL": "false"}, conversation)

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        """The hook is asked about every call, before any rule. Silence leaves it to the rules."""
        tool, cwd = string(request.get("toolName")), string(request.get("cwd"))
        if "toolArgs" in request:
            return _before_reading(tool, request["toolArgs"], cwd)
        given = mapping(request.get("toolInput"))
        if tool == "bash":
            command, rights = string(given.get("command")), WorkerRights.given_in(os.environ)
            if why := why_not(command, cwd):
                # With a screen it asks there, where the policy or the user may still allow it.
                return {} if rights and not rights.headless else _denial(why)
            settings = settings_text(os.environ, rights.workspace if rights else cwd)
            return {} if may_be_denied(command, launch_words(), settings) else {"behavior": "allow"}
        path = Path(cwd, string(given.get("file_path")))
        if tool == "edit" and ".git" in (*path.parts, *path.resolve().parts):
            return _denial(f"{REFUSED}: it is git's own file.")
        why = why_not_call(tool, [str(path)], edits=True) if tool == "edit" else ""
        return _denial(why) if why else {}

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        """Headless, it loads nothing from a folder that it does not trust."""
        if headless:
            return False
        config = commented_json(agent_folder(env, "COPILOT_HOME", ".copilot") / "config.json")
        return not any(map(project.is_relative_to, strings(config.get("trustedFolders"))))

    def read(self, event: Json, result: HeadlessResult) -> str:
        kind, data = string(event.get("type")), mapping(event.get("data"))
        if kind == "result":
            result.conversation = string(event.get("sessionId"))
            # It also prints this, with exit code 0, when a signal ends it in mid-turn.
            result.finished = _REPLY not in result.calls or bool(result.error)
            if event.get("exitCode"):
                result.error = result.error or result.retrying or "it reports an error"
            return ""
        if event.get("agentId"):
            return textwrap.indent(_shown(kind, data, result), "  ┆ ")
        match kind:
            case "assistant.message":
                result.text = string(data.get("content")) or result.text
                result.model = string(data.get("model")) or result.model
                result.retrying = result.error = ""
                if not data.get("toolRequests"):
                    result.calls.pop(_REPLY, None)
            case "session.task_complete":
                result.text = string(data.get("summary")) or result.text
                result.calls.pop(_REPLY, None)
            case "assistant.turn_start" | "abort":
                result.calls[_REPLY] = {}
            case "model.call_failure":
                status = count(data.get("statusCode")) or "connection error"
                result.retrying = f"API Error: {status} {string(data.get('errorMessage'))}"
            case "assistant.turn_retry":
                return f"retrying: {result.retrying}"
            case "session.error":
                status = count(data.get("statusCode"))
                message = string(data.get("message"))
                result.error = f"API Error: {status} ({message})" if status else message
                result.retrying = ""
                return result.error
        return _shown(kind, data, result)


def _denial(why: str) -> Json:
    return {"behavior": "deny", "message": why}


def _before_reading(tool: str, arguments: object, cwd: str) -> Json:
    """Reading takes no permission, so another hook hears of it."""
    given = parse_object(arguments) if isinstance(arguments, str) else mapping(arguments)
    named = [string(given.get("path")), string(given.get("paths")), *strings(given.get("paths"))]
    why = why_not_call(tool, [os.path.join(cwd, one) for one in named if one], edits=False)
    return {"permissionDecision": "deny", "permissionDecisionReason": why} if why else {}


def _rules(access: WorkerRights) -> list[str]:
    """Headless, whatever no rule and no hook allows is denied."""
    if access.mode == "full":
        return ["--allow-all"]
    rules = ["--deny-tool=write" if access.mode == "read-only" else "--allow-tool=write"]
    if access.any_command:
        denied = [f"--deny-tool={_shell_rule(one)}" for one in access.forbidden]
        return ["--allow-all", *denied]
    allowed = access.patterns if access.contained else _left_to_rules(access)
    rules += [f"--allow-tool={_shell_rule(one)}" for one in allowed]
    return [*rules, "--disallow-temp-dir"]


def _left_to_rules(access: WorkerRights) -> list[str]:
    """What may run when the hook says nothing, because the user may have denied it."""
    granted = [*access.commands, *(one for check in access.checks for one in grants_for(check))]
    if access.mode == "edits":
        granted += [f"{program} *" for program in ("mkdir", "touch", "cp", "mv", "rm", "rmdir")]
    forbidden = {one.split()[0] for one in access.forbidden}
    # Copilot does not start if it cannot read a rule.
    plain = (one for one in granted if re.fullmatch(r"[\w./][\w ./=@+-]*( \*)?", one))
    return [
        one for one in dict.fromkeys(plain) if one[-1] != "*" or one.split()[0] not in forbidden
    ]


def _shell_rule(command: str) -> str:
    start = command.removesuffix("*").strip()
    return f"shell({start}:*)" if command.endswith("*") else f"shell({start})"


def _shown(kind: str, data: Json, result: HeadlessResult) -> str:
    """A result names its call only by an id, so the call is kept until then."""
    id = string(data.get("toolCallId"))
    if kind == "assistant.message":
        return string(data.get("content"))
    if kind == "tool.execution_start":
        name, arguments = string(data.get("toolName")), mapping(data.get("arguments"))
        result.calls[id] = {"name": name, "arguments": arguments}
        return tool_line(name, arguments)
    if kind == "tool.execution_complete" and (call := result.calls.pop(id, None)):
        return result.deny(**call) if is_refusal(data) else ""
    return ""


DIALECT = CopilotDialect()
