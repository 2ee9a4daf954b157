"""Requests from a tool call's own arguments, as a hook, an event or a log gives them."""

import json
from dataclasses import replace
from pathlib import Path

from termdeck.agents.logs.fields import Json, mappings, parse_object, string
from termdeck.agents.logs.tools import replacement_diff, tool_call
from termdeck.agents.request import Request, is_plug_in
from termdeck.core.conversation import ToolCall
from termdeck.core.signal import SignalKind

_PATHS = ("file_path", "filePath", "notebook_path", "path")
_SHOWN_ELSEWHERE = frozenset(
    ["content", "edits", "old_string", "new_string", "oldString", "newString", "description"]
)
_PLAIN_COMMAND = frozenset(["command", "description", "timeout", "run_in_background"])
"""Any other argument may change where or with which rights a command runs."""
_FILE_TOOLS = frozenset(
    ["read", "write", "edit", "multiedit", "notebookedit", "glob", "grep", "ls", "list"]
)
_MOST_BYTES_COMPARED = 1 << 20


def tool_request(tool: str, arguments: Json, source: str, folder: str = "") -> Request:
    """It may read the file that would be overwritten, so call it from a thread."""
    call = tool_call(tool, arguments)
    # Another tool's `command` is no shell command, and no rule for commands may allow it.
    command = string(arguments.get("command")) if tool.lower() == "bash" else ""
    paths = tuple(filter(None, (string(arguments.get(name)) for name in _PATHS)))
    diff, warning = call.diff, ""
    if paths and isinstance(content := arguments.get("content"), str):
        diff, warning = _overwriting(paths[0], folder, content, diff)
    given = (name for name, value in arguments.items() if value not in (None, False, ""))
    if further := [name for name in given if command and name not in _PLAIN_COMMAND]:
        warning = f"It asks for more than the command: {', '.join(further)}."
    # A plug-in's path may not be all that it acts on. Policy can guard one only if its name tells.
    unknown = paths and tool.lower() not in _FILE_TOOLS and not is_plug_in(tool)
    text = command or (paths[0] if diff else call.subject) or tool
    rest = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
        if value != text and not ((command or diff) and name in _SHOWN_ELSEWHERE)
    )
    reason = string(arguments.get("description")) if command else ""
    return Request(
        SignalKind.APPROVAL,
        text,
        source=source,
        complete=not (further or unknown) and (bool(command) or tool.lower() != "bash"),
        tool=tool,
        command=command,
        paths=paths,
        diff=diff,
        detail="\n".join(filter(None, [warning, reason, *rest])),
    )


def _overwriting(path: str, folder: str, content: str, as_new: str) -> tuple[str, str]:
    """A whole file's diff, and a warning. The call itself does not tell what would be lost."""
    file = Path(folder, path)
    try:
        if not (file.is_absolute() and file.is_file()):
            return as_new, ""
        if file.stat().st_size <= _MOST_BYTES_COMPARED:
            old = file.read_bytes().decode(errors="replace")
            return replacement_diff(path, old, content), "This replaces the whole file."
    except (OSError, ValueError):
        pass
    return as_new, "This replaces the whole file, whose present text is not shown."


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
                source=source,
                complete=True,
                detail="\n".join(f"{label}: {more}" for label, more in options if more),
                choices=tuple(label for label, _ in options),
            )
        )
    return requests


def logged_requests(call: ToolCall, folder: str = "") -> list[Request]:
    if call.diff and not call.input:
        paths = tuple(call.subject.split(", "))
        request = Request(SignalKind.APPROVAL, "\n".join(paths), source="log", complete=True)
        return [replace(request, tool=call.name, paths=paths, diff=call.diff)]
    arguments = parse_object(call.input)
    questions = question_requests(arguments, "log")
    return questions or [tool_request(call.name, arguments, "log", folder)]
