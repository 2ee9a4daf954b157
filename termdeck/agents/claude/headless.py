"""`claude -p --output-format stream-json`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.agents.claude.log_records import total_usage
from termdeck.agents.claude.worker_rights import answer_hook, arguments_for, lacks_trust
from termdeck.agents.headless.base import (
    SANDBOX_SIGN,
    Grant,
    HeadlessResult,
    WhyNot,
    WorkerRights,
)
from termdeck.agents.headless.stream_json import StreamJsonDialect
from termdeck.agents.logs.fields import Json, count, mapping, number, string
from termdeck.core.conversation import ToolCall, ToolStatus, Usage


class ClaudeDialect(StreamJsonDialect):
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

    def total(self, event: Json) -> Usage:
        # `usage` is only the main thread's last stretch.
        whole = total_usage(mapping(event.get("modelUsage")))
        cost = number(event.get("total_cost_usd")) or None
        return replace(whole if whole.tokens else self.usage_in(event), cost_usd=cost)

    def read(self, event: Json, result: HeadlessResult) -> str:
        shown = super().read(event, result)
        match event.get("type"), event.get("subtype"):
            case "rate_limit_event", _:
                limit = mapping(event.get("rate_limit_info"))
                refused = limit.get("status") == "rejected"
                result.resets_at = number(limit.get("resetsAt")) if refused else 0
            case "system", "api_retry":
                status = count(event.get("error_status")) or "connection error"
                result.retrying = f"API Error: {status} ({string(event.get('error'))})"
                return f"retrying: {result.retrying}"
        return shown


DIALECT = ClaudeDialect()
