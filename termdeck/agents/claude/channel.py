"""Claude Code's PermissionRequest and Elicitation hooks: what they get, and what they may print."""

import json
import os
import shlex
from collections.abc import AsyncIterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path

from termdeck.agents.channel import Channel, ChannelState, Offer
from termdeck.agents.claude import status_line
from termdeck.agents.forms import MOST_FIELDS, McpForm
from termdeck.agents.logs.fields import Json, mapping, mappings, string, strings
from termdeck.agents.request import Request, subagent_name
from termdeck.agents.tool_requests import PLAN_TOOL, question_requests, tool_request
from termdeck.core.answer import Answer
from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import LiveReading

HOOK_VARIABLE = "TERMDECK_HOOK"

_HOOK_EVENTS = ("PermissionRequest", "Elicitation")
_HOOK_SECONDS = 7 * 86400
_LASTING = {
    "session": "for this session",
    "localSettings": "saved for this project",
    "projectSettings": "saved in the project's shared settings",
    "userSettings": "saved for all your projects",
}
_ASK_FOR_EDITS = {"type": "setMode", "mode": "default", "destination": "session"}
"""Without it, an approved plan goes back to the mode before planning, which may ask for nothing."""


class ClaudeChannel(Channel):
    def launch(self, options: Set[str]) -> tuple[list[str], dict[str, str]]:
        if "--settings" in options:
            return [], {HOOK_VARIABLE: ""}
        # Whatever becomes of this installation, the agent must not see its hook fail.
        command = f"{shlex.join(python_module('termdeck.cli.hook'))} 2>/dev/null || true"
        hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
        settings: Json = {"hooks": {event: [{"hooks": [hook]}] for event in _HOOK_EVENTS}}
        if status_line.NARROWING_OPTIONS.isdisjoint(options):
            settings["statusLine"] = status_line.status_line_setting()
        variables = {HOOK_VARIABLE: "1", status_line.LAUNCH_VARIABLE: os.urandom(8).hex()}
        return ["--settings", json.dumps(settings)], variables

    def reading(self, session_folder: Path, conversation: str) -> LiveReading | None:
        return status_line.last_reading(session_folder, conversation)

    async def listen(self, env: Mapping[str, str]) -> AsyncIterator[ChannelState]:
        yield ChannelState(connected=bool(env.get(HOOK_VARIABLE)))

    def read_hook(self, payload: Json, tasks: Mapping[str, str]) -> Offer | None:
        if payload.get("hook_event_name") == "Elicitation":
            return _form_offer(payload)
        tool, arguments = string(payload.get("tool_name")), mapping(payload.get("tool_input"))
        if tool == "AskUserQuestion":
            requests = question_requests(arguments, "hook")
        else:
            request = tool_request(tool, arguments, "hook", string(payload.get("cwd")))
            always = "; ".join(_suggestions(payload, request))
            requests = [replace(request, always=always)] if tool else []
        if not requests:
            return None
        if subagent := string(payload.get("agent_id")):
            name = subagent_name(string(payload.get("agent_type")), tasks.get(subagent, ""))
            requests = [replace(request, subagent=name or subagent) for request in requests]
        # While a subagent's hook runs, Claude Code shows no dialog and reports nothing.
        return _PermissionOffer(payload, requests=requests, in_pane=not subagent)


CHANNEL = ClaudeChannel()


@dataclass(frozen=True, eq=False)
class _PermissionOffer(Offer):
    payload: Json

    def output(self, answers: Sequence[Answer]) -> Json:
        last, first = answers[-1], self.requests[0]
        arguments = mapping(self.payload.get("tool_input"))
        # A tool that needs the user, as ExitPlanMode does, ignores an `allow` that brings no input.
        decision: Json = {"behavior": "allow", "updatedInput": arguments}
        if last.decision == "deny":
            decision = {"behavior": "deny", "message": last.text or "The user denied this."}
        elif last.decision == "answer":
            pairs = zip(self.requests, answers, strict=False)
            given = {asked.text: answer.text for asked, answer in pairs}
            decision["updatedInput"] = arguments | {"answers": given}
        elif first.tool == PLAN_TOOL:
            decision["updatedPermissions"] = [_ASK_FOR_EDITS]
        elif last.decision == "always":
            decision["updatedPermissions"] = list(_suggestions(self.payload, first).values())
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


@dataclass(frozen=True, eq=False)
class _FormOffer(Offer):
    form: McpForm

    def output(self, answers: Sequence[Answer]) -> Json:
        result: Json = {"action": "decline"}
        if answers[-1].decision != "deny":
            result = {"action": "accept", "content": self.form.content(answers)}
        return {"hookSpecificOutput": {"hookEventName": "Elicitation", **result}}


def _form_offer(payload: Json) -> Offer | None:
    """A page to open, or a form of too many fields, is left to Claude Code's own dialog."""
    schema = mapping(payload.get("requested_schema"))
    if (
        payload.get("mode", "form") != "form"
        or len(mapping(schema.get("properties"))) > MOST_FIELDS
    ):
        return None
    server, message = string(payload.get("mcp_server_name")), string(payload.get("message"))
    form = McpForm(server, message, schema)
    return _FormOffer(form, requests=form.requests("hook"))
