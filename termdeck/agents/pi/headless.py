"""`pi --mode json`. It exits with 0 after a failed request, so only its events tell."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from termdeck.agents.guard.hook import answer_plugin, hook_command
from termdeck.agents.guard.wording import REFUSED
from termdeck.agents.headless.base import (
    Dialect,
    Grant,
    HeadlessResult,
    WhyNot,
    WorkerRights,
    tool_line,
)
from termdeck.agents.logs.fields import Json, content_text, mapping, mappings, string
from termdeck.agents.pi.channel import EXTENSION, SETTINGS_VARIABLE, session_settings
from termdeck.agents.pi.home import lacks_trust
from termdeck.agents.pi.log_records import usage_in


class PiDialect(Dialect):
    files = tuple(EXTENSION.parent.glob("*.js"))

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        settings: Json = {"worker": asdict(access) | {"any_command": access.any_command}}
        arguments = []
        if access.contained:
            arguments += ["-e", str(Path(access.folder, EXTENSION.name))]
        else:
            settings["guard"] = hook_command("pi")
            if access.headless:
                arguments += ["-e", str(EXTENSION)]
            else:
                settings |= session_settings()
        if access.headless:
            arguments.append(f"--termdeck-permission={access.mode}")
        return Grant(arguments, {SETTINGS_VARIABLE: json.dumps(settings), **access.variables()})

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        return answer_plugin(request, why_not)

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        """Headless, it leaves out what a folder configures unless the user has trusted that."""
        return not headless and lacks_trust(project, env)

    def read(self, event: Json, result: HeadlessResult) -> str:
        match event.get("type"):
            case "session":
                result.conversation = string(event.get("id"))
            case "agent_start":
                result.finished = False
            case "message_end":
                return _message_ended(mapping(event.get("message")), result)
            case "tool_execution_start":
                name, arguments = string(event.get("toolName")), mapping(event.get("args"))
                result.calls[string(event.get("toolCallId"))] = arguments
                return tool_line(name, arguments)
            case "tool_execution_end":
                arguments = result.calls.pop(string(event.get("toolCallId")), {})
                output = content_text(mapping(event.get("result")).get("content"))
                if event.get("isError") and output.startswith(REFUSED):
                    return result.deny(string(event.get("toolName")), arguments)
            case "auto_retry_start":
                result.retrying, result.error = _error_in(event), ""
                return "retrying"
            case "compaction_end":
                result.usage += usage_in(mapping(event.get("result")))
            case "agent_settled":
                result.finished, result.retrying = True, ""
                result.error = result.error or ("it was stopped" if event.get("aborted") else "")
        return ""


def _message_ended(message: Json, result: HeadlessResult) -> str:
    result.usage += usage_in(message)
    if message.get("role") != "assistant":
        return ""
    if message.get("stopReason") in ("error", "aborted"):
        result.error = _error_in(message)
        return result.error
    result.model = string(message.get("model")) or result.model
    result.text = content_text(mappings(message.get("content")))
    result.error = result.retrying = ""
    return result.text


def _error_in(holder: Json) -> str:
    """The error as pi's screen words it. A bare number at its start is an HTTP status."""
    return f"Error: {string(holder.get('errorMessage')) or 'it gives no reason'}"


DIALECT = PiDialect()
