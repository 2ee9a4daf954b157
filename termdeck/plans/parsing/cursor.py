"""Cursor's plans: the steps are the `todos` of the front matter, and the markdown is context."""

import itertools
import re
from typing import TYPE_CHECKING

from termdeck.core.text import one_line
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.records import RecordedPlan, StepRecord, line_at
from termdeck.plans.parsing.source import LINE_END, STEP_LIMIT, PlanError, check_step_count

if TYPE_CHECKING:
    from yaml import Node

_OPENING = re.compile(r"(?:\s|\ufeff|<!--[^>]*-->)*---[ \t]*(?=[\r\n])")
_CLOSING = re.compile(r"[\r\n](?:---|\.\.\.)[ \t\x1a]*(?=[\r\n]|\Z)")
_TODOS = re.compile(r"[\r\n](?:todos|phases)[ \t]*:", re.I)
_MOST_VALUES = 15 * STEP_LIMIT
"""YAML is slow to read, so a front matter with more keys and values than this is given up."""
_DONE = ("completed", "complete", "done")
_DROPPED = ("cancelled", "canceled")


def read_todos(text: str) -> RecordedPlan | None:
    """None if the text has no todos. The YAML is read as nodes, since those know their place."""
    text = text.replace("\xa0", " ")
    if not (opening := _OPENING.match(text)):
        return None
    start, closing = opening.end(), _CLOSING.search(text, opening.end())
    if not _TODOS.search(text, start, closing.start() if closing else len(text)):
        return None
    if not closing:
        told = "this front matter is never closed; end it with a line of `---`"
        raise PlanError(PlanProblem(line_at(text, start), told))
    # The same number of characters and lines, so that a node's place is its place in the file.
    front = _fields(
        _composed(re.sub(r"[^\r\n]", " ", text[:start]) + text[start : closing.start()])
    )
    phases = (_fields(phase).get("todos") for phase in _items(front.get("phases")))
    todos = [todo for listed in (front.get("todos"), *phases) for todo in _items(listed)]
    if not todos:
        return None
    check_step_count(len(todos))
    body = "\n" * len(LINE_END.findall(text[: closing.end()])) + text[closing.end() :]
    plan = RecordedPlan("cursor", _text(front.get("name")), _text(front.get("overview")), [], body)
    for todo in todos:
        if _text(_fields(todo).get("status")).lower() in _DROPPED:
            told = "this todo is cancelled, and is not run"
            plan.warnings.append(PlanProblem(todo.start_mark.line + 1, told))
        else:
            plan.records.append(_record(todo, text))
    return plan


def _composed(front: str) -> "Node | None":
    import yaml

    values = itertools.count(1)

    class BoundedLoader(yaml.BaseLoader):
        def compose_node(self, parent: "Node | None", index: "Node | int | None") -> "Node":
            line = self.line + 1
            # A few aliases can stand for millions of todos, and none of those could be ticked.
            if self.check_event(yaml.AliasEvent):
                told = "a value that begins with `*` is a YAML alias; quote it, or write it out"
                raise PlanError(PlanProblem(line, told))
            if next(values) > _MOST_VALUES:
                told = f"the front matter has over {_MOST_VALUES:,} keys and values; split the plan"
                raise PlanError(PlanProblem(line, told))
            return super().compose_node(parent, index)

    try:
        node: Node | None = yaml.compose(front, BoundedLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        why = one_line(str(getattr(error, "problem", None) or error))
        told = (
            f"the front matter is not YAML ({why}); indent with spaces, and quote text with a `:`"
        )
        raise PlanError(PlanProblem(mark.line + 1 if mark else 0, told)) from error
    return node


def _record(todo: "Node", text: str) -> StepRecord:
    fields, line = _fields(todo), todo.start_mark.line + 1
    if not (content := _text(fields.get("content") or fields.get("title"))):
        raise PlanError(PlanProblem(line, "this todo has no `content`; say there what to do"))
    if status := fields.get("status"):
        start, end = status.start_mark.index, status.end_mark.index
        quote = text[start] if text[start] in "'\"" else ""
        end = start + len(text[start:end].rstrip())
        tick = (start, end, f"{quote}completed{quote}" if end > start else " completed")
    else:
        first = todo.value[0][0].start_mark
        line_end = next(LINE_END.finditer(text, first.index))[0]
        gap = ", " if getattr(todo, "flow_style", False) else line_end + " " * first.column
        tick = (first.index, first.index, f"status: completed{gap}")
    needs = tuple(filter(None, map(_text, _items(fields.get("dependencies")))))
    done = _text(status).lower() in _DONE
    return StepRecord(line, _text(fields.get("id")), content, done, tick, needs=needs)


def _fields(node: "Node | None") -> "dict[str, Node]":
    is_mapping = node is not None and node.tag.endswith(":map") and isinstance(node.value, list)
    pairs = node.value if node and is_mapping else []
    return {_text(pair[0]).lower(): pair[1] for pair in pairs if isinstance(pair, tuple)}


def _items(node: "Node | None") -> "list[Node]":
    values = node.value if node and isinstance(node.value, list) else []
    return [one for one in values if not isinstance(one, tuple)]


def _text(node: "Node | None") -> str:
    value = node.value if node and isinstance(node.value, str) else ""
    return value.encode(errors="replace").decode().replace("\0", "").strip()
