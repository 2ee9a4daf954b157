"""Describe a tool call from its arguments. Agents name the same arguments in a few ways."""

import json
import re
from collections.abc import Iterable

from termdeck.agents.logs.fields import Json, mappings, string
from termdeck.core.conversation import ToolCall
from termdeck.core.hunks import EXCERPT_MARK

PATH_ARGUMENTS = ("file_path", "filePath", "notebook_path", "path")
_SUBJECT = (
    "command",
    "cmd",
    "pattern",
    "query",
    "url",
    *PATH_ARGUMENTS,
    "description",
    "skill",
    "prompt",
)
# Past this many lines, comparing takes too long, and the old text is shown as wholly replaced.
_MOST_LINES_COMPARED = 2000


def tool_call(name: str, arguments: Json) -> ToolCall:
    questions = [
        string(question.get("question") or question.get("title"))
        for question in mappings(arguments.get("questions"))
    ]
    return ToolCall(
        name,
        subject=_first(arguments, _SUBJECT) or "\n".join(questions),
        input=json.dumps(arguments, ensure_ascii=False) if arguments else "",
        diff=_requested_diff(arguments),
    )


def file_diff(path: str, hunks: Iterable[str]) -> str:
    return "\n".join([f"--- {path}", f"+++ {path}", *hunks, ""])


def patch_diff(path: str, patch: str) -> str:
    """The hunks of one file's patch, whose own header may have only the file's name."""
    _, found, hunks = patch.partition("\n@@")
    return file_diff(path, [f"@@{hunks}".rstrip("\n")]) if found and path else ""


def replacement_diff(path: str, old: str, new: str) -> str:
    before, after = _lines(old), _lines(new)
    if before and after and len(before) + len(after) <= _MOST_LINES_COMPARED:
        import difflib

        return file_diff(path, list(difflib.unified_diff(before, after, lineterm=""))[2:])
    header = f"@@ -{min(1, len(before))},{len(before)} +{min(1, len(after))},{len(after)} @@"
    return file_diff(path, [header, *("-" + x for x in before), *("+" + x for x in after)])


def excerpt_diff(path: str, old: str, new: str) -> str:
    """For an edit that quotes the text that it replaces, and does not say where that stands."""
    return re.sub(r"(?m)^@@ .* @@$", rf"\g<0> {EXCERPT_MARK}", replacement_diff(path, old, new))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _first(arguments: Json, names: Iterable[str]) -> str:
    for name in names:
        if name in arguments and (value := string(arguments[name])):
            return value
    return ""


def _requested_diff(arguments: Json) -> str:
    path = _first(arguments, PATH_ARGUMENTS)
    diffs = []
    for edit in mappings(arguments.get("edits")) or [arguments]:
        old = _first(edit, ("old_string", "oldString", "oldText"))
        new = _first(edit, ("new_string", "newString", "newText", "content"))
        if path and (old or new):
            diffs.append((excerpt_diff if old else replacement_diff)(path, old, new))
    return "".join(diffs)
