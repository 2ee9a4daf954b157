"""The dialect of an agent that takes no hook, but speaks the Agent Client Protocol.

Over ACP it asks before it acts. `acp_client` runs in front of it, and answers.
"""

from collections.abc import Mapping, Sequence

from termdeck.agents.guard.judge import edit_refusal, refusal
from termdeck.agents.guard.policy import FORBIDDEN, forbids_call
from termdeck.agents.headless.base import Dialect, HeadlessResult, WorkerRights
from termdeck.agents.logs.fields import Json, count, mapping, mappings, string
from termdeck.core.conversation import Usage

_LOGIN_NEEDED = -32000
_STOPS = {
    "max_tokens": "its context window is full",
    "max_turn_requests": "it stopped at its limit of turns, or because it went in circles",
}


class AcpDialect(Dialect):
    driver = f"{__package__}.acp_client"
    tools: Mapping[str, Sequence[str]] = {"read": ["read"], "edit": ["edit"]}
    """The agent's own names for these kinds of call. A request does not have them."""

    def asking(self, command: list[str], rights: WorkerRights) -> list[str]:
        """The command, changed so that it asks even about what its settings allow."""
        return command

    def folder_of(self, call: Json) -> str | None:
        """Where in the workspace a command is to run: "" at its top, None if that is not known."""
        return None

    def refusal_of(self, call: Json, rights: WorkerRights) -> str:
        """Why the worker may not make this call, or ""."""
        paths = [string(place.get("path")) for place in mappings(call.get("locations"))]
        if rights.mode == "full":
            return ""
        if call.get("kind") == "execute":
            return refusal(string(call.get("title")), rights, self.folder_of(call))
        if call.get("kind") == "read" and paths and not rights.contained:
            return FORBIDDEN if forbids_call(rights, self.tools["read"], paths) else ""
        if call.get("kind") != "edit" or not paths:
            return "it is neither a command nor an edit"
        return edit_refusal(paths, rights, self.tools["edit"])

    def read(self, event: Json, result: HeadlessResult) -> str:
        answer, error = mapping(event.get("result")), mapping(event.get("error"))
        if call := mapping(event.get("denied")):
            title = string(call.get("title"))
            arguments = {"command": title} if call.get("kind") == "execute" else {}
            return f"{result.deny(title, arguments)} ({string(event.get('why'))})"
        if event.get("method") == "session/update":
            return _updated(mapping(mapping(event.get("params")).get("update")), result)
        if error:
            # An agent passes an HTTP status on. The protocol's own codes are negative.
            status = 401 if error.get("code") == _LOGIN_NEEDED else count(error.get("code"))
            said = (error.get("message"), mapping(error.get("data")).get("details"))
            words = " ".join(filter(None, map(string, said)))
            result.error = f"API Error {status}: {words}" if status else words or "it failed"
            result.finished = True
            return result.error
        result.conversation = string(answer.get("sessionId")) or result.conversation
        if stop := string(answer.get("stopReason")):
            result.finished, result.usage = True, _usage(mapping(answer.get("usage")))
            result.error = "" if stop == "end_turn" else _STOPS.get(stop, f"it stopped: {stop}")
            return f"{result.text}\n{result.error}".strip()
        return ""


def _updated(update: Json, result: HeadlessResult) -> str:
    """Text comes in small pieces, so it is shown when a call or the end of the turn follows."""
    match update.get("sessionUpdate"):
        case "agent_message_chunk":
            before = "" if mapping(update.get("_meta")).get("reset") else result.text
            result.text = before + string(mapping(update.get("content")).get("text"))
        case "tool_call":
            said, result.text = result.text, ""
            return f"{said}\n→ {string(update.get('title'))}".strip()
    return ""


def _usage(counts: Json) -> Usage:
    kinds = ("input", "cachedRead", "output", "thought")
    given, cached, output, thoughts = (count(counts.get(f"{kind}Tokens")) for kind in kinds)
    return Usage(max(0, given - cached), output + thoughts, cached)
