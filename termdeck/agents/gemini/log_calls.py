"""A tool call as Gemini CLI logs it."""

import re
from dataclasses import replace

from termdeck.agents.logs.fields import Json, mapping, mappings, string
from termdeck.agents.logs.tools import patch_diff, tool_call
from termdeck.core.conversation import ToolCall, ToolStatus

SUBAGENT_TOOL = "invoke_agent"

_IMPLIED: dict[str, Json] = {"yesno": {"options": [{"label": "Yes"}, {"label": "No"}]}}
"""What a question has without saying so, by its type."""
_MCP_TITLE = re.compile(r"(?P<tool>.+) \((?P<server>.+) MCP Server\)")
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_PROCESS_GROUP = re.compile(r"\nProcess Group PGID: \d+\Z")
_BAD_END = re.compile(r"\n(?:Exit Code: -?[1-9]\d*|Signal: \w+)(?:\nBackground PIDs: .*)?\Z")


def logged_call(record: Json) -> ToolCall:
    name, arguments = string(record.get("name")), mapping(record.get("args"))
    if title := _MCP_TITLE.fullmatch(string(record.get("displayName"))):
        name = f"mcp__{title['server']}__{title['tool']}"
    if name == "ask_user":
        questions = mappings(arguments.get("questions"))
        questions = [one | _IMPLIED.get(string(one.get("type")), {}) for one in questions]
        arguments = arguments | {"questions": questions}
    call = tool_call(name, arguments)
    call = replace(call, subject=call.subject or string(arguments.get("dir_path")))
    # Its own diff has the true line numbers, and what the user changed in the proposal.
    shown = mapping(record.get("resultDisplay"))
    diff = patch_diff(string(shown.get("filePath")), string(shown.get("fileDiff")))
    call = replace(call, diff=diff or call.diff)
    responses = (mapping(part.get("functionResponse")) for part in mappings(record.get("result")))
    own = next((one for one in responses if one.get("id") == record.get("id")), {})
    return with_result(call, string(record.get("status")), mapping(own.get("response")))


def with_result(call: ToolCall, status: str, response: Json) -> ToolCall:
    error = string(response.get("error"))
    result = _PROCESS_GROUP.sub("", _WRAPPING.sub("", error or string(response.get("output"))))
    is_command = call.name == "run_shell_command"
    if re.search("User denied|canceled by the user|denied by policy", error):
        outcome = ToolStatus.DENIED
    elif status == "cancelled":
        outcome = ToolStatus.INTERRUPTED
    elif status == "error" or error or (is_command and _BAD_END.search(result)):
        outcome = ToolStatus.FAILED
    else:
        outcome = ToolStatus.OK if status == "success" else ToolStatus.PENDING
    if is_command:
        result = result.removeprefix("Output: ")
    return replace(call, result=result, status=outcome)
