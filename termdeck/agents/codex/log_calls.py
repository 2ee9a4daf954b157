"""Describe a Codex tool call from its request, from its output, or from the item that ends it."""

import json
import re
import shlex
from dataclasses import replace

from termdeck.agents.logs.fields import Json, content_text, mapping, parse_object, string, strings
from termdeck.agents.logs.tools import file_diff, replacement_diff, tool_call
from termdeck.core.conversation import ToolCall, ToolStatus

SHELL, EDIT, MCP = "shell", "edit", "mcp__"

_STATUS = {"completed": ToolStatus.OK, "declined": ToolStatus.DENIED}
_QUOTED = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_SCRIPT_COMMAND = re.compile(rf'exec_command\(\s*\{{\s*"?cmd"?\s*:\s*({_QUOTED})')
_SCRIPT_PATCH = re.compile(rf"apply_patch\(\s*({_QUOTED})")
# A string is matched first, so that a call which is only quoted in one is passed over.
_SCRIPT_MCP_CALL = re.compile(rf"{_QUOTED}|\btools\.({MCP}\w+)\(\s*")
_SCRIPT_TOKEN = re.compile(
    rf"""\s*(?:({_QUOTED})|'((?:[^'\\]|\\.)*)'|`([^`\\$]*)`|([A-Za-z_$][\w$]*)(?=\s*:)"""
    r"""|(,)(?=\s*[}\]])|([-+.\w]+|[{}\[\]:,]))"""
)
_NESTING = {"{": 1, "[": 1, "}": -1, "]": -1}
_REQUOTED = {"\\'": "'", '"': '\\"'}
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*)\n?", re.MULTILINE)
_PATCH_MARK = re.compile(r"^\*\*\* .*\n?", re.MULTILINE)
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_DENIAL = re.compile(r"[^\n]{0,300}\b(rejected by user|user (rejected|cancelled) MCP tool call)")
_FAILURE = re.compile(
    r"Script failed|execution error|failed (in sandbox|to parse function arguments)"
    r"|(exec_command|write_stdin|apply_patch verification) failed"
    r"|unsupported call|command timed out"
)


def requested(payload: Json) -> list[ToolCall]:
    """The calls that the model asked for. Of a script: its first call, and every MCP call."""
    name, script = string(payload.get("name")), string(payload.get("input"))
    arguments = parse_object(string(payload.get("arguments"))) or mapping(payload.get("action"))
    if (namespace := string(payload.get("namespace"))).startswith(MCP):
        name = f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    if name.startswith(MCP):
        return [_mcp_call(name, arguments)]
    mcp_calls = _mcp_calls_in(script)
    command = command_text(arguments.get("cmd") or arguments.get("command"))
    command = command or _script_argument(_SCRIPT_COMMAND, script)
    patch = _script_argument(_SCRIPT_PATCH, script) or command or script
    if "*** Begin Patch" in patch and len(parts := _PATCHED_FILE.split(patch)) > 1:
        actions, paths, bodies = parts[1::3], parts[2::3], parts[3::3]
        edit = ToolCall(
            EDIT, ", ".join(paths), diff="".join(map(_patch_diff, actions, paths, bodies))
        )
        return [edit] if name == "apply_patch" else [edit, *mcp_calls]
    if command:
        return [ToolCall(SHELL, command, script), *mcp_calls]
    if script:
        return mcp_calls or [ToolCall(name, script)]
    call = tool_call(name, arguments)
    # The tools that deal with subagents name one, or only give it its task.
    about = (string(arguments.get(key)) for key in ("task_name", "target", "message"))
    return [replace(call, subject=call.subject or next(filter(None, about), ""))]


def answered(call: ToolCall, output: object) -> ToolCall:
    """`call` with its output. In older logs, only the output's wording shows how it ended."""
    result = content_text(output) or string(mapping(output).get("content"))
    wrapped = parse_object(result) if result.startswith('{"output"') else {}
    if code := _EXIT_CODE.search(result[:500].partition("Output:")[0]):
        failed = int(code[1]) != 0
    else:
        failed = bool(mapping(wrapped.get("metadata")).get("exit_code"))
    if result.startswith(("aborted by user", "aborted\n")) or result == "aborted":
        status = ToolStatus.INTERRUPTED
    elif not wrapped and _DENIAL.match(result):
        status = ToolStatus.DENIED
    elif failed or _FAILURE.match(result) or mapping(output).get("success") is False:
        status = ToolStatus.FAILED
    else:
        status = ToolStatus.OK
    return replace(call, result=string(wrapped.get("output", result)), status=status)


def completed(item: Json) -> ToolCall | None:
    """What ran, if the item is a call's."""
    status = _STATUS.get(string(item.get("status")), ToolStatus.FAILED)
    match item.get("type"):
        case "CommandExecution":
            result = string(item.get("aggregated_output"))
            return ToolCall(SHELL, command_text(item.get("command")), "", result, "", status)
        case "FileChange":
            changes = mapping(item.get("changes"))
            diff = "".join(_change_diff(path, mapping(c)) for path, c in changes.items())
            return ToolCall(EDIT, ", ".join(changes), "", string(item.get("stderr")), diff, status)
        case "McpToolCall":
            name = f"{MCP}{string(item.get('server'))}__{string(item.get('tool'))}"
            error = string(mapping(item.get("error")).get("message"))
            result = content_text(mapping(item.get("result")).get("content")) or error
            status = ToolStatus.DENIED if _DENIAL.match(error) else status
            call = _mcp_call(name, mapping(item.get("arguments")))
            return replace(call, result=result, status=status)
    return None


def is_request_of(asked: ToolCall, ran: ToolCall) -> bool:
    if ran.name.startswith(MCP):
        # A script's names are identifiers, and its arguments may be computed.
        return asked.status is ToolStatus.PENDING and asked.name == re.sub(r"\W", "_", ran.name)
    return asked.name == ran.name and (ran.name == EDIT or asked.subject == ran.subject)


def web_search(record: Json) -> ToolCall:
    action = mapping(record.get("action"))
    named = (string(action.get(name)) for name in ("query", "url", "pattern"))
    subject = string(record.get("query")) or " ".join(filter(None, named))
    queries = "\n".join(strings(action.get("queries")))
    status = ToolStatus.FAILED if record.get("status") == "failed" else ToolStatus.OK
    return ToolCall("search", subject or queries, queries, status=status)


def command_text(command: object) -> str:
    words = strings(command)
    if len(words) == 3 and words[1] in ("-c", "-lc"):
        return words[2]
    return string(command) or shlex.join(words)


def _mcp_call(name: str, arguments: Json) -> ToolCall:
    return replace(tool_call(name, arguments), input=json.dumps(arguments, ensure_ascii=False))


def _mcp_calls_in(script: str) -> list[ToolCall]:
    """Where the arguments are computed, the call's input is the script itself."""
    calls = []
    for match in _SCRIPT_MCP_CALL.finditer(script) if MCP in script else ():
        if name := match[1]:
            given = {} if script.startswith(")", match.end()) else _literal(script, match.end())
            calls.append(ToolCall(name, "", script) if given is None else _mcp_call(name, given))
    return calls


def _literal(script: str, at: int) -> Json | None:
    """The JavaScript object that is written out at `at`. None if any of it is an expression."""
    pieces, depth = [], 0
    while token := _SCRIPT_TOKEN.match(script, at):
        quoted, single_quoted, template, name, _trailing_comma, other = token.groups()
        if single_quoted is not None:
            quoted = re.sub(r'\\.|"', lambda m: _REQUOTED.get(m[0], m[0]), single_quoted)
            quoted = f'"{quoted}"'
        elif template is not None or name:
            quoted = json.dumps(name or template)
        pieces.append(quoted or other or "")
        at, depth = token.end(), depth + _NESTING.get(other, 0)
        if depth <= 0:
            found = parse_object(f'{{"it": {"".join(pieces)}}}').get("it")
            is_alone = script[at:].lstrip().startswith(")")
            return found if isinstance(found, dict) and is_alone else None
    return None


def _script_argument(pattern: re.Pattern[str], script: str) -> str:
    match = pattern.search(script)
    return string(parse_object(f'{{"text": {match[1]}}}').get("text")) if match else ""


def _patch_diff(action: str, path: str, body: str) -> str:
    hunks = _PATCH_MARK.sub("", body.partition("*** End Patch")[0])
    if action == "Add":
        return replacement_diff(path, "", re.sub(r"(?m)^\+", "", hunks))
    return file_diff(path, [hunks.removesuffix("\n")])


def _change_diff(path: str, change: Json) -> str:
    content = string(change.get("content"))
    match change.get("type"):
        case "add":
            return replacement_diff(path, "", content)
        case "delete":
            return replacement_diff(path, content, "")
    hunks = string(change.get("unified_diff")).removesuffix("\n")
    return file_diff(string(change.get("move_path")) or path, [hunks])
