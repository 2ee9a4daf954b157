"""What OpenCode asks through its event stream, and how the answers go back. All of this blocks."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from termdeck.agents.logs.fields import Json, mapping, mappings, string, strings
from termdeck.agents.opencode.api import OpenCodeApi
from termdeck.agents.request import APPROVAL_WITH_REASON, Request, subagent_name
from termdeck.agents.tool_requests import argument_lines, mcp_request, question_requests
from termdeck.core.answer import Answer
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import SignalKind, Takes

_PATH_PERMISSIONS = ("edit", "read", "external_directory")
_REPLIES = {"approve": "once", "always": "always", "deny": "reject"}
_CALL_TRIES = 10
_CALL_SECONDS = 0.05


def subagent_of(session: Json) -> str:
    """The name of the subagent that works in one of its sessions; nothing for the user's own."""
    task = re.sub(r" \(@.* subagent\)$", "", string(session.get("title")))
    name = subagent_name(string(session.get("agent")), task) or string(session.get("id"))
    return name if session.get("parentID") else ""


def requests_of(api: OpenCodeApi, asked: Json) -> list[Request]:
    """One approval, or the questions that are asked together."""
    if "questions" in asked:
        # A question can be rejected, but not with words.
        return [
            replace(
                one, takes=tuple(Takes.FOLLOW_UP if t is Takes.REASON else t for t in one.takes)
            )
            for one in question_requests(asked, "event")
        ]
    call: Json = {}
    servers: list[str] = []
    with suppress(TermdeckError):  # The request is shown all the same, with what the event has.
        call = _tool_call(api, asked)
        if "_" in string(asked.get("permission")):
            servers = list(mapping(api.call("mcp")))
    return [permission_request(asked, call, servers)]


def _tool_call(api: OpenCodeApi, asked: Json) -> Json:
    """The event may come a moment before the call's arguments have been stored."""
    tool = mapping(asked.get("tool"))
    path = ("session", string(asked.get("sessionID")), "message", string(tool.get("messageID")))
    for _ in range(_CALL_TRIES if tool else 0):
        for part in mappings(mapping(api.call(*path)).get("parts")):
            stored = mapping(part.get("state")).get("status") != "pending"
            if stored and part.get("callID") == tool.get("callID"):
                return part
        time.sleep(_CALL_SECONDS)
    return {}


def permission_request(asked: Json, call: Json, servers: Sequence[str]) -> Request:
    """`call` is the tool call that needs the permission, and `servers` are the MCP servers."""
    tool, metadata = string(asked.get("permission")), mapping(asked.get("metadata"))
    patterns, always = strings(asked.get("patterns")), strings(asked.get("always"))
    arguments = mapping(mapping(call.get("state")).get("input"))
    command = string(metadata.get("command")) if tool == "bash" else ""
    paths = _paths(metadata, patterns) if tool in _PATH_PERMISSIONS else []
    # With the pattern `*`, only the call's arguments say what is asked for.
    named = [pattern for pattern in patterns if pattern != "*"]
    covered = f"Every {tool}" if always == ["*"] else ", ".join(always)
    request = Request(
        SignalKind.APPROVAL,
        command or "\n".join(paths or named) or tool,
        source="event",
        complete=bool(command) if tool == "bash" else bool(named or call),
        tool=tool,
        command=command,
        paths=tuple(paths),
        diff=string(metadata.get("diff")),
        always=f"{covered}, until OpenCode restarts" if always else "",
        takes=APPROVAL_WITH_REASON,
    )
    if name := _mcp_name(tool, servers):
        return mcp_request(request, name, arguments)
    if tool == "edit":
        content = arguments.get("content")
        whole = len(paths) == 1 and isinstance(content, str)
        return replace(request, contents={paths[0]: string(content)} if whole else {})
    shown = {"description", *(name for name, value in arguments.items() if value == request.text)}
    reason = string(metadata.get("description") or arguments.get("description"))
    caller = f"For the tool {call.get('tool')}" if call and call.get("tool") != tool else ""
    lines = [reason, caller, *argument_lines(arguments, but=shown)]
    return replace(request, detail="\n".join(filter(None, lines)))


def _paths(metadata: Json, patterns: list[str]) -> list[str]:
    """The patterns are relative to its project, and the metadata has the paths in full."""
    files = mappings(metadata.get("files"))
    patched = [string(file.get(key)) for file in files for key in ("filePath", "movePath")]
    whole = string(metadata.get("filepath")) if len(patterns) == 1 else ""
    return list(filter(None, patched)) or ([whole] if whole else patterns)


def _mcp_name(tool: str, servers: Sequence[str]) -> str:
    """OpenCode joins the names of a server and its tool with one underscore."""
    for server in sorted((re.sub(r"[^\w-]", "_", one) for one in servers), key=len, reverse=True):
        if tool.startswith(f"{server}_"):
            return f"mcp__{server}__{tool.removeprefix(f'{server}_')}"
    return ""


def send_answers(api: OpenCodeApi, asked: Json, answers: Sequence[Answer]) -> None:
    id, last = string(asked.get("id")), answers[-1]
    if "questions" not in asked:
        reason = {"message": last.text} if last.text else {}
        api.call("permission", id, "reply", body={"reply": _REPLIES[last.decision]} | reason)
    elif last.decision == "deny":
        api.call("question", id, "reject", body={})
    else:
        labels = [
            [question.choices[place] for place in answer.choices] or [answer.text]
            for question, answer in zip(question_requests(asked, "event"), answers, strict=True)
        ]
        api.call("question", id, "reply", body={"answers": labels})
