"""`claude -p --output-format stream-json`."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.agents.claude.log_records import total_usage
from termdeck.agents.claude.worker_rights import answer_hook, arguments_for, lacks_trust
from termdeck.agents.headless.base import (
    SANDBOX_SIGN,
    Dialect,
    Grant,
    HeadlessResult,
    WhyNot,
    WorkerRights,
    tool_line,
)
from termdeck.agents.logs.fields import Json, count, mapping, mappings, number, string
from termdeck.core.conversation import ToolCall, ToolStatus, Usage

_COUNTS = ("input", "output", "cache_read_input", "cache_creation_input")


class ClaudeDialect(Dialect):
    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        return Grant(arguments_for(access), access.variables())

    def answer(self, request: Json, why_not: WhyNot) -> Json:
        return answer_hook(request, why_not)

    def blocked(self, call: ToolCall) -> str:
        failed = call.name == "Bash" and call.status is ToolStatus.FAILED
        stopped = SANDBOX_SIGN.search(call.result) or "<sandbox_violations>" in call.result
        return f"$ {call.subject}" if failed and stopped else ""

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        return lacks_trust(project, env, headless)

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("session_id")) or result.conversation
        match event.get("type"), event.get("subtype"):
            case "result", _:
                return _finish(event, result)
            case "assistant", _:
                return _replied(event, result)
            case "rate_limit_event", _:
                limit = mapping(event.get("rate_limit_info"))
                refused = limit.get("status") == "rejected"
                result.resets_at = number(limit.get("resetsAt")) if refused else 0
            case "system", "api_retry":
                status = count(event.get("error_status")) or "connection error"
                result.retrying = f"API Error: {status} ({string(event.get('error'))})"
                return f"retrying: {result.retrying}"
        return ""


def _replied(event: Json, result: HeadlessResult) -> str:
    message, in_subagent = mapping(event.get("message")), event.get("parent_tool_use_id")
    result.retrying = ""
    # Each block of a response comes with all of its usage. The `result` event has the exact sum.
    if (id := string(message.get("id"))) not in result.responses:
        result.responses.add(id)
        result.usage += _usage(message)
    if not (in_subagent or event.get("error")):
        result.model = string(message.get("model")) or result.model
    shown = "\n".join(filter(None, map(_shown, mappings(message.get("content")))))
    return textwrap.indent(shown, "  ┆ ") if in_subagent else shown


def _shown(block: Json) -> str:
    if block.get("type") == "tool_use":
        return tool_line(string(block.get("name")), mapping(block.get("input")))
    return string(block.get("text"))


def _usage(holder: Json) -> Usage:
    return Usage(*(count(mapping(holder.get("usage")).get(f"{kind}_tokens")) for kind in _COUNTS))


def _finish(event: Json, result: HeadlessResult) -> str:
    result.finished = True
    # `usage` is only the main thread's last stretch.
    whole = total_usage(mapping(event.get("modelUsage")))
    cost = number(event.get("total_cost_usd")) or None
    result.usage = replace(whole if whole.tokens else _usage(event), cost_usd=cost)
    result.denied = []
    denials = [
        result.deny(string(denial.get("tool_name")), mapping(denial.get("tool_input")))
        for denial in mappings(event.get("permission_denials"))
    ]
    text = string(event.get("result"))
    if event.get("is_error"):
        result.error = text or string(event.get("subtype")) or "it reports an error"
    else:
        result.text = text
    return "\n".join([*denials, result.error]).strip()


DIALECT = ClaudeDialect()
