"""`opencode run --format json`."""

import json

from termdeck.agents.headless.base import Grant, HeadlessResult, WorkerRights, tool_line
from termdeck.agents.logs.fields import Json, count, mapping, number, string


class OpenCodeDialect:
    def grant(self, access: WorkerRights) -> Grant:
        if access.mode == "full":
            return Grant(["--auto"] if access.headless else [])
        # Headless, a request that would be asked ends the turn, while one that is denied does not.
        other = "deny" if access.headless else "ask"
        permission = {
            "edit": "deny" if access.mode == "read-only" else "allow",
            "bash": {"*": other, **dict.fromkeys(access.commands, "allow")},
            "external_directory": {"*": other, f"{access.folder}/*": "allow"},
        }
        return Grant(env={"OPENCODE_PERMISSION": json.dumps(permission)})

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("sessionID")) or result.conversation
        part = mapping(event.get("part"))
        match event.get("type"):
            case "step_start":
                result.finished = False
            case "text":
                result.text = string(part.get("text"))
                return result.text
            case "tool_use":
                return _tool_used(part, result)
            case "step_finish":
                result.tokens += count(mapping(part.get("tokens")).get("total"))
                result.cost_usd += number(part.get("cost"))
                result.finished, result.error = part.get("reason") == "stop", ""
            case "error":
                error = mapping(event.get("error"))
                data = mapping(error.get("data"))
                words = (error.get("name"), data.get("statusCode"), data.get("message"))
                result.error = " ".join(str(word) for word in words if word) or "it failed"
                return result.error
        return ""


def _tool_used(part: Json, result: HeadlessResult) -> str:
    state = mapping(part.get("state"))
    line = tool_line(string(part.get("tool")), mapping(state.get("input")))
    if "this specific tool call" not in string(state.get("error")):
        return line
    result.denied.append(line[2:])
    return f"denied: {line[2:]}"


DIALECT = OpenCodeDialect()
