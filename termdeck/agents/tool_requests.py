"""Requests from a tool call's own arguments, as a hook, an event or a log gives them."""

import json
from collections.abc import Container, Iterator
from dataclasses import replace

from termdeck.agents.logs.fields import Json, mappings, string
from termdeck.agents.logs.tools import PATH_ARGUMENTS, tool_call
from termdeck.agents.request import APPROVAL_WITH_REASON, Request, mcp_name, plan_title
from termdeck.agents.target_files import against_files, read_targets
from termdeck.core.signal import SignalKind, Takes

PLAN_TOOL = "ExitPlanMode"

_SHOWN_ELSEWHERE = frozenset(
    ["content", "edits", "old_string", "new_string", "oldString", "newString", "description"]
)
_PLAIN_COMMAND = frozenset(
    "command description timeout timeout_ms run_in_background is_background persistent".split()
)
"""Any other argument may change where or with which rights a command runs."""
_SHELL_TOOLS = frozenset(["bash", "monitor", "run_shell_command"])
_FILE_TOOLS = frozenset(
    "read write edit multiedit notebookedit glob grep ls list read_file write_file replace".split()
)


def tool_request(tool: str, arguments: Json, source: str, folder: str = "") -> Request:
    """It may read the file that would be overwritten, so call it from a thread."""
    request = Request(
        SignalKind.APPROVAL,
        tool,
        source=source,
        complete=True,
        tool=tool,
        takes=APPROVAL_WITH_REASON,
    )
    if mcp_name(tool):
        return mcp_request(request, tool, arguments)
    if tool in (PLAN_TOOL, "exit_plan_mode"):
        plan = string(arguments.get("plan"))
        detail = "\n".join(argument_lines(arguments, but=("plan", "planFilePath", "plan_filename")))
        return replace(
            request, text=plan_title(plan), plan=plan, detail=detail, complete=bool(plan)
        )
    call, paths = tool_call(tool, arguments), _paths(arguments)
    # Another tool's `command` is not for a shell, so policy rules for commands must not match it.
    command = string(arguments.get("command")) if tool.lower() in _SHELL_TOOLS else ""
    given = (name for name, value in arguments.items() if value not in (None, False, ""))
    further = [name for name in given if command and name not in _PLAIN_COMMAND]
    warning = f"It asks for more than the command: {', '.join(further)}." if further else ""
    # An unknown tool's path may not be all that it acts on.
    unknown = paths and tool.lower() not in _FILE_TOOLS
    content = arguments.get("content")
    contents = {paths[0]: content} if paths and isinstance(content, str) else {}
    edits = call.diff or contents
    text = command or (paths[0] if edits else call.subject) or tool
    shown = {name for name, value in arguments.items() if value == text or (command and not value)}
    if edits and not unknown:
        # A switch that is off, such as `replace_all`, adds nothing to the diff.
        shown |= {name for name, value in arguments.items() if value is False}
    rest = argument_lines(arguments, but=shown | _SHOWN_ELSEWHERE if command or edits else shown)
    reason = string(arguments.get("description")) if command else ""
    request = replace(
        request,
        text=text,
        complete=not (further or unknown) and (bool(command) or tool.lower() != "bash"),
        command=command,
        paths=paths,
        diff=call.diff,
        detail="\n".join(filter(None, [warning, reason, *rest])),
        contents=contents,
    )
    return against_files(request, read_targets(request, folder)) if contents else request


def mcp_request(request: Request, name: str, arguments: Json) -> Request:
    """Only the server knows what the arguments mean, so all are shown, and none as a diff."""
    detail = "\n".join(argument_lines(arguments))
    return replace(
        request, text=request.tool, mcp_tool=name, paths=_paths(arguments), detail=detail
    )


def argument_lines(arguments: Json, but: Container[str] = ()) -> Iterator[str]:
    for name, value in arguments.items():
        if name not in but:
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"{name}: {shown}"


def _paths(arguments: Json) -> tuple[str, ...]:
    return tuple(filter(None, (string(arguments.get(name)) for name in PATH_ARGUMENTS)))


def question_requests(arguments: Json, source: str) -> list[Request]:
    questions = mappings(arguments.get("questions"))
    requests = []
    for number, question in enumerate(questions, 1):
        options = mappings(question.get("options"))
        takes = [Takes.DENIAL, Takes.REASON]
        if question.get("custom") is not False:
            takes.append(Takes.WORDS)
        if question.get("multiSelect") or question.get("multiple"):
            takes.append(Takes.SEVERAL)
        place = [f"Question {number} of {len(questions)}"] if len(questions) > 1 else []
        requests.append(
            Request(
                SignalKind.QUESTION,
                string(question.get("question")),
                source=source,
                complete=True,
                detail="\n".join([*place, *filter(None, map(_explained, options))]),
                choices=tuple(string(option.get("label")) for option in options),
                takes=tuple(takes),
            )
        )
    return requests


def _explained(option: Json) -> str:
    more = "\n".join(filter(None, (string(option.get(key)) for key in ("description", "preview"))))
    return f"{string(option.get('label'))}: {more}" if more else ""
