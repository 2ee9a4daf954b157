"""Find the call that a dialog is about in the agent's log, where it is not cut or wrapped."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from termdeck.agents.dialog_rules import DialogRule
from termdeck.agents.dialogs import Dialog
from termdeck.agents.logs.base import Summary
from termdeck.agents.logs.fields import mappings, parse_object, string, strings
from termdeck.agents.request import Request, plan_title
from termdeck.agents.target_files import against_files, read_targets
from termdeck.agents.tool_requests import question_requests, tool_request
from termdeck.agents.view import squashed
from termdeck.core.conversation import ToolCall, ToolStatus
from termdeck.core.signal import SignalKind, Takes

_LEAST_SHOWN = 200
_CUT_MARK = 30
"""The length of a note such as `… 10 more lines`."""
_LEAST_WITHHELD = 4000
_NEW_FILE = re.compile(r"^\+\+\+ (.*)\n@@ -0,0 .*\n((?:\+.*\n)*)", re.MULTILINE)


def logged_request(
    dialog: Dialog,
    said: str,
    summary: Summary,
    folder: str,
    waiting: Iterable[Request] | None = None,
) -> Request | None:
    """None unless exactly one request fits. Call it from a thread.

    `said` is the agent's report. Unless the log says what is `waiting`, any pending call may be.
    """
    shown = dialog.request
    if dialog.rule.plan == "reply":
        plan = summary.last_reply
        found = replace(shown, text=plan_title(plan), plan=plan, detail="", complete=True)
        return replace(found, source="log") if plan else None
    if waiting is None:
        waiting = (
            replace(request, subagent=summary.askers.get(key, ""))
            for key, call in summary.pending.items()
            for request in _requests(call, folder)
        )
    fitting = [request for request in waiting if _is_shown_as(request, dialog, said)]
    if len(fitting) > 1 and dialog.variant and not dialog.cramped:
        fitting = [request for request in fitting if _has_changes(request, dialog.variant)]
    if not fitting or any(
        replace(one, subagent=fitting[0].subagent) != fitting[0] for one in fitting
    ):
        return None
    exact = fitting[0]
    return replace(
        exact,
        subagent=exact.subagent if len(fitting) == 1 and exact.subagent else shown.subagent,
        paths=shown.paths if shown.complete and shown.paths else exact.paths,
        complete=exact.complete and (dialog.rule.exact or not dialog.rule.at_cursor),
        always=shown.always,
        takes=shown.takes,
    )


def logged_questions(rule: DialogRule, summary: Summary) -> Iterator[Dialog]:
    """The questions of the latest turn that `rule` would have read, had they stayed on screen."""
    calls = (call for call in summary.questions.values() if call.name == rule.call)
    for call in (call for call in calls if call.status is ToolStatus.OK):
        for question in mappings(parse_object(call.input).get("questions")):
            request = Request(
                SignalKind.QUESTION,
                string(question.get("title")),
                source="log",
                complete=True,
                choices=tuple(strings(question.get("options"))),
                takes=(Takes.WORDS, Takes.DENIAL, Takes.FOLLOW_UP),
            )
            yield Dialog(rule, request)


def _requests(call: ToolCall, folder: str) -> Iterator[Request]:
    arguments = parse_object(call.input)
    if call.diff and not call.input:
        yield _patch_request(call, folder)
    elif questions := question_requests(arguments, "log"):
        yield from questions
    elif arguments or call.input in ("", "{}"):  # Anything else is a script, not arguments.
        yield tool_request(call.name, arguments, "log", folder)


def _patch_request(call: ToolCall, folder: str) -> Request:
    """A patch that adds a file overwrites one that is there."""
    paths = tuple(os.path.join(folder, path) for path in call.subject.split(", "))
    contents = {
        os.path.join(folder, path): re.sub(r"(?m)^\+", "", lines)
        for path, lines in _NEW_FILE.findall(call.diff)
    }
    request = Request(
        SignalKind.APPROVAL,
        "\n".join(paths),
        {path: text for path, text in contents.items() if path in paths},
        source="log",
        complete=True,
        tool=call.name,
        paths=paths,
        diff=call.diff,
    )
    return against_files(request, read_targets(request, folder))


def _is_shown_as(exact: Request, dialog: Dialog, said: str) -> bool:
    """Whether a dialog, which may be cut, wrapped or reworded, is about this exact request."""
    shown = dialog.request
    if dialog.withheld:
        return len(exact.command) >= _LEAST_WITHHELD
    whole, part = squashed(exact.text), squashed(shown.text)
    # A subagent's dialog may show a command, or only its start, and not say that it is one.
    unnamed = shown.subagent and not shown.tool and exact.command and exact.subagent
    if unnamed and part and whole.startswith(part):
        return True
    if exact.kind is not shown.kind or bool(exact.command) != bool(shown.command):
        return False
    if dialog.rule.at_cursor:  # Only its end is sure to be on the screen.
        return squashed(exact.text).endswith(squashed(shown.text))
    if dialog.rule.plan == "call":
        return bool(exact.plan)
    if shown.mcp_tool:
        return _letters(exact.mcp_tool) == _letters(shown.mcp_tool) and _has_values(exact, shown)
    if shown.paths:
        names = sorted(map(os.path.basename, exact.paths))
        return names == sorted(map(os.path.basename, shown.paths))
    if exact.command or exact.kind is SignalKind.QUESTION:
        start = part[:-_CUT_MARK]
        cut = len(start) >= _LEAST_SHOWN and len(whole) > len(part) and whole.startswith(start)
        cut = cut or (len(part) >= _LEAST_SHOWN and whole.endswith(part))
        return whole == part or (cut and not shown.complete)
    if exact.heading:
        return squashed(exact.heading) == part
    if exact.mcp_tool:
        name = _letters(exact.mcp_tool.removeprefix("mcp__"))
        return name in _letters(said) or name in _letters(shown.text)
    if shown.subagent and not exact.subagent:
        return False  # Such as the call that started the subagent.
    return whole in part or exact.tool.lower() in part.lower()


def _has_changes(exact: Request, shown: str) -> bool:
    """Whether each line that an edit adds or removes is among those `shown`."""
    changed = re.findall(r"(?m)^(?!--- |\+\+\+ )[+-](.*)", exact.diff)
    return bool(changed) and all(squashed(line) in squashed(shown) for line in changed)


def _has_values(exact: Request, shown: Request) -> bool:
    """The start of each argument that the dialog shows must be among the logged ones."""
    values = (line.partition(": ")[2] for line in shown.detail.splitlines())
    return all(_letters(value)[:_CUT_MARK] in _letters(exact.detail) for value in values)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
