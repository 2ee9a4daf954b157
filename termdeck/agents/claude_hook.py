"""Claude Code's PermissionRequest hook: what it is given, and what it may print."""

from collections.abc import Sequence
from dataclasses import replace

from termdeck.agents.exact import question_requests, tool_request
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.request import Request


def hook_requests(payload: Json) -> list[Request]:
    """One approval, or the questions that are asked together."""
    tool, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
    if tool == "AskUserQuestion":
        return question_requests(arguments, "hook")
    request = tool_request(tool, arguments, "hook", string(payload.get("cwd")))
    if agent := string(payload.get("agent_type")):
        request = replace(request, detail=f"Asked by the subagent {agent}\n{request.detail}")
    return [request] if tool else []


def allowing(payload: Json, answers: Sequence[str]) -> Json:
    if not answers:
        return _output({"behavior": "allow"})
    questions = (request.text for request in hook_requests(payload))
    given = {"answers": dict(zip(questions, answers, strict=True))}
    return _output(
        {"behavior": "allow", "updatedInput": mapping(payload.get("tool_input")) | given}
    )


def denying(reason: str) -> Json:
    return _output({"behavior": "deny", "message": reason or "The user denied this."})


def _output(decision: Json) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}
