"""`termdeck ralph --output json`."""

from termdeck.agents.headless.base import Grant, HeadlessResult, WorkerRights, tool_line
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.ralph.logs import with_usage
from termdeck.core.conversation import Usage


class RalphDialect:
    def grant(self, access: WorkerRights) -> Grant:
        mode = ["--permission", access.mode] if access.headless else []
        allowed = [f"--allow={command}" for command in access.commands]
        return Grant([*mode, "--add-dir", access.folder, *allowed])

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("session_id")) or result.conversation
        result.tokens = with_usage(Usage(), event).tokens or result.tokens
        text = string(event.get("result"))
        match event.get("phase"):
            case "tool":
                result.text = ""
                return _tool_used(event, result)
            case "plan" | "verify":
                result.text = text or result.text
            case "done":
                # A model may give its report as plain text, and only then declare it done.
                result.finished, result.text = True, f"{text}\n{result.text}".strip()
            case "failed":
                result.finished, result.error = True, text or "it failed"
        return text


def _tool_used(event: Json, result: HeadlessResult) -> str:
    arguments = mapping(event.get("args"))
    line = tool_line(string(event.get("tool")), {**arguments, "command": arguments.get("cmd")})
    if event.get("status") != "denied":
        return line
    result.denied.append(line[2:])
    return f"denied: {line[2:]}"


DIALECT = RalphDialect()
