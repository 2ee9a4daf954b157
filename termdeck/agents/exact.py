"""Requests from a tool call's own arguments, as a hook, an event or a log gives them."""

import json

from termdeck.agents.logs.fields import Json, mappings, parse_object, string
from termdeck.agents.logs.tools import tool_call
from termdeck.agents.request import Request
from termdeck.core.conversation import ToolCall
from termdeck.core.signal import SignalKind

_PATHS = ("file_path", "filePath", "notebook_path", "path")
_SHOWN_ELSEWHERE = frozenset(
    ["content", "edits", "old_string", "new_string", "oldString", "newString", "description"]
)


def tool_request(tool: str, arguments: Json, source: str) -> Request:
    call = tool_call(tool, arguments)
    # Another tool's `command` is no shell command, and no rule for commands may allow it.
    command = string(arguments.get("command")) if tool.lower() == "bash" else ""
    paths = tuple(filter(None, (string(arguments.get(name)) for name in _PATHS)))
    text = command or (paths[0] if call.diff else call.subject) or tool
    rest = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
        if value != text and not ((command or call.diff) and name in _SHOWN_ELSEWHERE)
    )
    reason = string(arguments.get("description")) if command else ""
    detail = "\n".join(filter(None, [reason, *rest]))
    return Request(SignalKind.APPROVAL, text, source, True, tool, command, paths, call.diff, detail)


def question_requests(arguments: Json, source: str) -> list[Request]:
    requests = []
    for question in mappings(arguments.get("questions")):
        options = [
            (string(option.get("label")), string(option.get("description")))
            for option in mappings(question.get("options"))
        ]
        requests.append(
            Request(
                SignalKind.QUESTION,
                string(question.get("question")),
                source,
                complete=True,
                detail="\n".join(f"{label}: {more}" for label, more in options if more),
                choices=tuple(label for label, _ in options),
            )
        )
    return requests


def logged_requests(call: ToolCall) -> list[Request]:
    if call.diff and not call.input:
        paths = tuple(call.subject.split(", "))
        text = "\n".join(paths)
        return [Request(SignalKind.APPROVAL, text, "log", True, call.name, "", paths, call.diff)]
    arguments = parse_object(call.input)
    return question_requests(arguments, "log") or [tool_request(call.name, arguments, "log")]
