"""Copilot's tool calls and their results, as its log and its headless output give them."""

import re
from dataclasses import replace

from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.logs.tools import excerpt_diff, file_diff, replacement_diff, tool_call
from termdeck.core.conversation import ToolCall, ToolStatus

_FILE_DIFF = re.compile(
    r"^--- a(?P<old>/.*)\n\+\+\+ b(?P<new>/.*)\n(?P<hunks>(?:[-+ @\\].*\n?)*)", re.MULTILINE
)
_PATCHED_FILE = re.compile(r"^\*\*\* \w+ File: (.*)", re.MULTILINE)
_REFUSALS = ("denied", "rejected")


def started_call(data: Json) -> ToolCall:
    name, given = string(data.get("toolName")), data.get("arguments")
    if server := string(data.get("mcpServerName")):
        return replace(
            tool_call(mcp_tool(server, data.get("mcpToolName")), mapping(given)), diff=""
        )
    if isinstance(given, str):
        return ToolCall(name, ", ".join(_PATCHED_FILE.findall(given)), given)
    arguments = mapping(given)
    call = tool_call(name, arguments)
    old = string(arguments.get("old_str"))
    new = string(arguments.get("new_str")) or string(arguments.get("file_text"))
    compare = replacement_diff if "file_text" in arguments else excerpt_diff
    diff = compare(call.subject, old, new) if old or new else ""
    subject = call.subject or string(arguments.get("message") or arguments.get("summary"))
    return replace(call, subject=subject, diff=diff)


def finished_call(call: ToolCall, data: Json) -> ToolCall:
    result, error = mapping(data.get("result")), mapping(data.get("error"))
    if not data.get("success"):
        status = ToolStatus.DENIED if is_refusal(data) else ToolStatus.FAILED
        return replace(call, result=string(error.get("message")), status=status)
    failed = mapping(data.get("shellExecution")).get("exitCode")
    # `view` gives a file as a diff too.
    made = data.get("fileEdits") and plain_diff(string(result.get("detailedContent")))
    return replace(
        call,
        result=string(result.get("content")).strip("\n"),
        diff=call.diff or made or "",
        status=ToolStatus.FAILED if failed else ToolStatus.OK,
    )


def is_refusal(data: Json) -> bool:
    return mapping(data.get("error")).get("code") in _REFUSALS


def mcp_tool(server: str, tool: object) -> str:
    """Its own name, `server-tool`, does not show where the server's name ends."""
    return f"mcp__{server}__{string(tool)}"


def plain_diff(git_diff: str) -> str:
    """The diff without git's headers. Copilot writes an absolute path right after `a` and `b`."""
    return "".join(
        file_diff(one["old" if one["new"] == "/dev/null" else "new"], [one["hunks"].rstrip("\n")])
        for one in _FILE_DIFF.finditer(git_diff)
    )
