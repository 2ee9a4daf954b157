"""What Copilot waits for, from the `permission.requested` events in its log. It all blocks."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.agents.copilot.log_calls import mcp_tool, plain_diff
from termdeck.agents.logs.base import Summary
from termdeck.agents.logs.fields import Json, mapping, parse_object, string, strings, text_in
from termdeck.agents.logs.jsonl import LONGEST_LINE
from termdeck.agents.request import Request, plan_title
from termdeck.agents.tool_requests import mcp_request
from termdeck.core.signal import SignalKind

_PERMISSION = b'{"type":"permission.'
_TAIL_BYTES = 8 << 20
_LEAVES_SANDBOX = "It would leave Copilot's sandbox."


def waiting_requests(log: Path, summary: Summary) -> list[Request]:
    """Its dialogs come in the order of the events, so only the oldest open one is on screen."""
    found = [
        _plan(string(parse_object(call.input).get("summary")), log.with_name("plan.md"))
        for call in summary.pending.values()
        if call.name == "exit_plan_mode"
    ]
    for event in _open_events(log):
        call = string(mapping(event.get("permissionRequest")).get("toolCallId"))
        if call in summary.pending:  # Any other was left behind by a process that died.
            request = _request(event)
            if request:
                found.append(replace(request, subagent=summary.askers.get(call, "")))
            break
    return found


def _open_events(log: Path) -> list[Json]:
    waiting: dict[str, Json] = {}
    with suppress(FileNotFoundError), log.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        while line := file.readline(LONGEST_LINE):
            if line.startswith(_PERMISSION):
                event = parse_object(line)
                data = mapping(event.get("data"))
                if event.get("type") == "permission.requested":
                    waiting[string(data.get("requestId"))] = data
                elif event.get("type") == "permission.completed":
                    waiting.pop(string(data.get("requestId")), None)
    return list(waiting.values())


def _request(event: Json) -> Request | None:
    """`permissionRequest` is all that the call does, and `promptRequest` the part asked about."""
    whole, asked = mapping(event.get("permissionRequest")), mapping(event.get("promptRequest"))
    request = _of_kind(asked, whole)
    if request is None:
        return None
    leaves = any(one.get("requestSandboxBypass") for one in (whole, asked))
    warnings = [_LEAVES_SANDBOX if leaves else "", string(asked.get("warning"))]
    return replace(
        request,
        complete=request.complete and not any(warnings),
        detail="\n".join(filter(None, [*warnings, request.detail])),
    )


def _of_kind(asked: Json, whole: Json) -> Request | None:
    command, diff = string(whole.get("fullCommandText")), plain_diff(string(whole.get("diff")))
    blank = Request(SignalKind.APPROVAL, "", source="log", complete=True)
    # A rule about a path or an address does not cover all that a command may do with it.
    for_command = replace(blank, tool="bash", complete=False, detail=f"For: $ {command}")
    match asked.get("kind"):
        case "commands":
            reason = string(asked.get("intention"))
            return replace(blank, text=command, tool="bash", command=command, detail=reason)
        case "write":
            path = string(asked.get("fileName"))
            return replace(blank, text=path, tool="edit", paths=(path,), diff=diff)
        case "path":
            paths = tuple(strings(asked.get("paths")))
            tool = "read" if asked.get("accessKind") == "read" else "edit"
            request = for_command if command else replace(blank, tool=tool, diff=diff)
            detail = f"This lies outside its folder.\n{request.detail}".rstrip()
            return replace(request, text="\n".join(paths), paths=paths, detail=detail)
        case "url":
            request = for_command if command else replace(blank, tool="web_fetch")
            return replace(request, text=string(asked.get("url")))
        case "mcp":
            name = mcp_tool(string(asked.get("serverName")), asked.get("toolName"))
            request = mcp_request(replace(blank, tool=name), name, mapping(asked.get("args")))
            # The dialog shows only the title, which the server may word as it likes.
            return replace(request, heading=string(asked.get("toolTitle")))
    return None


def _plan(summary: str, file: Path) -> Request:
    """The dialog shows the summary. The plan itself is a file beside the log."""
    plan = f"{summary}\n\n{text}" if (text := text_in(file)) else summary
    return Request(
        SignalKind.APPROVAL,
        plan_title(plan),
        source="log",
        complete=True,
        tool="exit_plan_mode",
        plan=plan,
    )
