"""`termdeck ralph --output json`."""

from collections.abc import Mapping

from termdeck.agents.headless.base import Dialect, Grant, HeadlessResult, WorkerRights, tool_line
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.ralph.logs import with_usage
from termdeck.core.conversation import Usage


class RalphDialect(Dialect):
    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        mode = ["--permission", access.mode] if access.headless else []
        allowed = [f"--allow={command}" for command in access.patterns]
        arguments = [*mode, "--worker", "--add-dir", access.folder, *allowed]
        return Grant(arguments, access.variables())

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("session_id")) or result.conversation
        result.model = string(event.get("model")) or result.model
        if (usage := with_usage(Usage(), event)).tokens:
            result.usage = usage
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
    name, arguments = string(event.get("tool")), {**arguments, "command": arguments.get("cmd")}
    return (result.deny if event.get("status") == "denied" else tool_line)(name, arguments)


DIALECT = RalphDialect()
