"""`claude -p --output-format stream-json`."""

import textwrap

from termdeck.agents.claude.log_records import total_usage
from termdeck.agents.headless.base import Grant, HeadlessResult, WorkerRights, tool_line
from termdeck.agents.logs.fields import Json, count, mapping, mappings, number, string

_MODES = {"read-only": "manual", "edits": "acceptEdits", "full": "bypassPermissions"}
_COUNTS = ("input", "output", "cache_creation_input", "cache_read_input")


class ClaudeDialect:
    def grant(self, access: WorkerRights) -> Grant:
        arguments = ["--add-dir", access.folder]
        if access.headless:
            arguments += ["--permission-mode", _MODES[access.mode]]
        if access.mode == "read-only":
            # The user's own settings may allow these.
            arguments += ["--disallowedTools", "Edit", "Write", "NotebookEdit"]
        if access.commands:
            arguments += ["--allowedTools", *(f"Bash({command})" for command in access.commands)]
        return Grant(arguments)

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("session_id")) or result.conversation
        if event.get("type") == "result":
            return _finish(event, result)
        if event.get("subtype") == "api_retry":
            return f"retrying: {event.get('error')}"
        if event.get("type") != "assistant":
            return ""
        message = mapping(event.get("message"))
        result.tokens += _tokens(message)  # An estimate, until the `result` event replaces it.
        shown = "\n".join(filter(None, map(_shown, mappings(message.get("content")))))
        return textwrap.indent(shown, "  ┆ ") if event.get("parent_tool_use_id") else shown


def _shown(block: Json) -> str:
    if block.get("type") == "tool_use":
        return tool_line(string(block.get("name")), mapping(block.get("input")))
    return string(block.get("text"))


def _tokens(holder: Json) -> int:
    return sum(count(mapping(holder.get("usage")).get(f"{kind}_tokens")) for kind in _COUNTS)


def _finish(event: Json, result: HeadlessResult) -> str:
    result.finished = True
    # `usage` is only the main thread's last stretch.
    result.tokens = total_usage(mapping(event.get("modelUsage"))).tokens or _tokens(event)
    result.cost_usd = number(event.get("total_cost_usd"))
    result.denied = [
        tool_line(string(denial.get("tool_name")), mapping(denial.get("tool_input")))[2:]
        for denial in mappings(event.get("permission_denials"))
    ]
    text = string(event.get("result"))
    if event.get("is_error"):
        result.error = text or string(event.get("subtype")) or "it reports an error"
    else:
        result.text = text
    return "\n".join([*(f"denied: {one}" for one in result.denied), result.error]).strip()


DIALECT = ClaudeDialect()
