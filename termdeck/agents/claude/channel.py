"""Claude Code's PermissionRequest and Elicitation hooks: what they get, and what they may print."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from termdeck.agents.exact import PLAN_TOOL, question_requests, tool_request
from termdeck.agents.forms import McpForm
from termdeck.agents.hook_call import HookCall
from termdeck.agents.logs.fields import Json, mapping, mappings, string, strings
from termdeck.agents.request import Request, subagent_name
from termdeck.core.answer import Answer

_LASTING = {
    "session": "for this session",
    "localSettings": "saved for this project",
    "projectSettings": "saved in the project's shared settings",
    "userSettings": "saved for all your projects",
}
_ASK_FOR_EDITS = {"type": "setMode", "mode": "default", "destination": "session"}
"""Without it, an approved plan goes back to the mode before planning, which may ask for nothing."""


def claude_call(payload: Json, tasks: Mapping[str, str]) -> HookCall | None:
    """`tasks` has the task of each subagent, by its id. It may read files, so use a thread."""
    if payload.get("hook_event_name") == "Elicitation":
        return _form_call(payload)
    tool, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
    if tool == "AskUserQuestion":
        requests = question_requests(arguments, "hook")
    else:
        request = tool_request(tool, arguments, "hook", string(payload.get("cwd")))
        always = "; ".join(_suggestions(payload, request))
        requests = [replace(request, always=always)] if tool else []
    if subagent := string(payload.get("agent_id")):
        name = subagent_name(string(payload.get("agent_type")), tasks.get(subagent, ""))
        requests = [replace(request, subagent=name or subagent) for request in requests]
    # While a subagent's hook runs, Claude Code shows no dialog and reports nothing.
    output = partial(_permission_output, payload, requests)
    return HookCall(requests, output, in_pane=not subagent) if requests else None


def _permission_output(
    payload: Json, requests: Sequence[Request], answers: Sequence[Answer]
) -> Json:
    last, arguments = answers[-1], mapping(payload.get("tool_input"))
    # A tool that needs the user, as ExitPlanMode does, ignores an `allow` that brings no input.
    decision: Json = {"behavior": "allow", "updatedInput": arguments}
    if last.decision == "deny":
        decision = {"behavior": "deny", "message": last.text or "The user denied this."}
    elif last.decision == "answer":
        given = {asked.text: one.text for asked, one in zip(requests, answers, strict=False)}
        decision["updatedInput"] = arguments | {"answers": given}
    elif requests[0].tool == PLAN_TOOL:
        decision["updatedPermissions"] = [_ASK_FOR_EDITS]
    elif last.decision == "always":
        decision["updatedPermissions"] = list(_suggestions(payload, requests[0]).values())
    return {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": decision}}


def _suggestions(payload: Json, request: Request) -> dict[str, Json]:
    """What approving always would grant, each in words. What cannot be put in words is left out."""
    worded, suggestions = {}, mappings(payload.get("permission_suggestions"))
    for suggestion in [] if request.tool == PLAN_TOOL else suggestions:
        lasting = _LASTING.get(string(suggestion.get("destination")))
        if lasting and (granted := _granted(suggestion)):
            worded[f"{granted}, {lasting}"] = suggestion
    return worded


def _granted(suggestion: Json) -> str:
    match suggestion:
        case {"type": "addRules", "behavior": "allow", "rules": rules}:
            return " and ".join(map(_rule, mappings(rules)))
        case {"type": "addDirectories", "directories": folders}:
            return f"Access to {' and '.join(strings(folders))}"
        case {"type": "setMode", "mode": "acceptEdits"}:
            return "Every edit and common file command"
    return ""


def _rule(rule: Json) -> str:
    tool, content = string(rule.get("toolName")), string(rule.get("ruleContent"))
    return f"{tool}({content})" if content else f"Every call of {tool}"


def _form_call(payload: Json) -> HookCall | None:
    """A server that wants a page opened is left to Claude Code's own dialog."""
    if payload.get("mode", "form") != "form":
        return None
    server, message = string(payload.get("mcp_server_name")), string(payload.get("message"))
    form = McpForm(server, message, mapping(payload.get("requested_schema")))

    def output(answers: Sequence[Answer]) -> Json:
        result: Json = {"action": "decline"}
        if answers[-1].decision != "deny":
            result = {"action": "accept", "content": form.content(answers)}
        return {"hookSpecificOutput": {"hookEventName": "Elicitation", **result}}

    return HookCall(form.requests("hook"), output, in_pane=False)
