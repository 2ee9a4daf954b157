"""`copilot --output-format json`. It prints no tokens, so those come from its log."""

import os
import re
import shlex
import textwrap
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.copilot.log_calls import is_refusal
from termdeck.agents.guard.hook import REFUSED, hook_command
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

_PLUGIN = Path(__file__).with_name("worker_plugin")
_GUARD_VARIABLE = "TERMDECK_WORKER_GUARD"
"""The command that the plugin's hook runs."""
_REPLY = "reply"
"""Stands among the calls under way for as long as the model owes its last words."""


class CopilotDialect(Dialect):
    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        arguments, variables = ["--add-dir", access.folder], access.variables()
        if not (access.any_command or access.contained):
            arguments += ["--plugin-dir", str(_PLUGIN)]
            variables[_GUARD_VARIABLE] = shlex.join(hook_command("copilot"))
        if not access.headless:
            return Grant(arguments, variables)
        # It would name its conversation only at the end, too late to follow what it spends.
        conversation = str(uuid.uuid4())
        arguments += ["--session-id", conversation, *_rules(access)]
        return Grant(arguments, {**variables, "COPILOT_ALLOW_ALL": "false"}, conversation)

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        """The hook is asked about every call, before any rule. Silence leaves it to the rules."""
        given = mapping(request.get("toolInput"))
        if request.get("toolName") == "bash":
            why = why_not(string(given.get("command")), string(request.get("cwd")))
            rights = WorkerRights.given_in(os.environ)
            if why and rights and not rights.headless:
                return {}  # It asks on its screen, where the policy or the user may still allow it.
            return {"behavior": "deny", "message": why} if why else {"behavior": "allow"}
        path = Path(string(request.get("cwd")), string(given.get("file_path")))
        if request.get("toolName") == "edit" and ".git" in (*path.parts, *path.resolve().parts):
            return {"behavior": "deny", "message": f"{REFUSED}: it is git's own file."}
        return {}

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        """Headless, it loads nothing from a folder that it does not trust."""
        if headless:
            return False
        trusted: list[str] = []
        with suppress(OSError):
            file = agent_folder(env, "COPILOT_HOME", ".copilot") / "config.json"
            text = re.sub(r"(?m)^//.*", "", file.read_text(errors="replace"))
            trusted = strings(parse_object(text).get("trustedFolders"))
        return not any(map(project.is_relative_to, trusted))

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


def _rules(access: WorkerRights) -> list[str]:
    """Headless, whatever no rule and no hook allows is denied."""
    if access.mode == "full":
        return ["--allow-all"]
    rules = ["--deny-tool=write" if access.mode == "read-only" else "--allow-tool=write"]
    if access.any_command:
        denied = [f"--deny-tool={_shell_rule(one)}" for one in access.forbidden]
        return ["--allow-all", *denied]
    if access.contained:
        rules += [f"--allow-tool={_shell_rule(one)}" for one in access.patterns]
    return [*rules, "--disallow-temp-dir"]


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
