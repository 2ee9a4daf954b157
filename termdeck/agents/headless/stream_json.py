"""`--output-format stream-json`: a line for each block of a response, and a `result` at the end."""

import textwrap

from termdeck.agents.headless.base import Dialect, HeadlessResult, tool_line
from termdeck.agents.logs.fields import Json, count, mapping, mappings, string
from termdeck.core.conversation import Usage

_COUNTS = ("input", "output", "cache_read_input", "cache_creation_input")


class StreamJsonDialect(Dialect):
    def usage_in(self, holder: Json) -> Usage:
        counts = mapping(holder.get("usage"))
        return Usage(*(count(counts.get(f"{kind}_tokens")) for kind in _COUNTS))

    def total(self, event: Json) -> Usage:
        """All that was spent, from the `result` event."""
        return self.usage_in(event)

    def read(self, event: Json, result: HeadlessResult) -> str:
        result.conversation = string(event.get("session_id")) or result.conversation
        if event.get("type") == "result":
            return self._finish(event, result)
        return self._replied(event, result) if event.get("type") == "assistant" else ""

    def _replied(self, event: Json, result: HeadlessResult) -> str:
        message, in_subagent = mapping(event.get("message")), event.get("parent_tool_use_id")
        result.retrying = ""
        # Each block of a response comes with all of its usage. `result` has the exact sum.
        if (id := string(message.get("id"))) not in result.responses:
            result.responses.add(id)
            result.usage += self.usage_in(message)
        if not (in_subagent or event.get("error")):
            result.model = string(message.get("model")) or result.model
        shown = "\n".join(filter(None, map(_shown, mappings(message.get("content")))))
        return textwrap.indent(shown, "  ┆ ") if in_subagent else shown

    def _finish(self, event: Json, result: HeadlessResult) -> str:
        result.finished, result.usage, result.denied = True, self.total(event), []
        denials = [
            result.deny(string(denial.get("tool_name")), mapping(denial.get("tool_input")))
            for denial in mappings(event.get("permission_denials"))
        ]
        text = string(event.get("result")) or string(mapping(event.get("error")).get("message"))
        if event.get("is_error"):
            result.error = text or string(event.get("subtype")) or "it reports an error"
        else:
            result.text = text
        return "\n".join([*denials, result.error]).strip()


def _shown(block: Json) -> str:
    if block.get("type") == "tool_use":
        return tool_line(string(block.get("name")), mapping(block.get("input")))
    return string(block.get("text"))
