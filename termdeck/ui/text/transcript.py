"""A transcript's header and entries as styled lines."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime

from termdeck.core.conversation import (
    Conversation,
    Entry,
    EntryKind,
    Node,
    ToolCall,
    ToolStatus,
    Usage,
)
from termdeck.core.spending import dollars
from termdeck.core.text import one_line
from termdeck.ui.text.blocks import indented, safe_lines, verbatim
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.diff_parts import diff_counts
from termdeck.ui.text.markdown import markdown_lines
from termdeck.ui.text.spans import Line, Span, cells, clip, layered, path_end, spread, width, wrap

FOLDED_CHARACTERS = 8_000
"""A longer message is folded to this many."""

_STATUS: dict[ToolStatus, Span] = {
    ToolStatus.PENDING: ("accent", "… pending"),
    ToolStatus.OK: ("ok", "✓"),
    ToolStatus.FAILED: ("error", "✗ failed"),
    ToolStatus.DENIED: ("warning", "⊘ denied"),
    ToolStatus.INTERRUPTED: ("warning", "■ interrupted"),
}
_BAR: Span = ("border", "  │ ")
_NESTED: Span = ("accent", "  ┆ ")
_COLUMNS_PER_LEVEL = 16
"""A narrow pane indents only so far, to leave room for the text."""
_SUBJECT_SHOWN = 400


def header_lines(conversation: Conversation, columns: int) -> list[Line]:
    details = conversation.details
    facts = (
        conversation.agent,
        details.model,
        _counted(conversation.turns, "turn") if conversation.turns else "",
        usage_text(details.usage),
    )
    place = (
        f"{datetime.fromtimestamp(conversation.updated_at):%Y-%m-%d %H:%M}",
        path_end(details.folder, columns),
        f"forked from {details.parent[:13]}" if details.parent else "",
        f"taken over from {conversation.handed_from[:13]}" if conversation.handed_from else "",
        f"handed over to {conversation.handed_to[:13]}" if conversation.handed_to else "",
    )
    lines = [clip([("heading", one_line(details.title or conversation.id))], columns)]
    for row in (facts, place):
        if text := " · ".join(one_line(fact) for fact in row if fact):
            lines += (clip(line, columns) for line in wrap([("muted", text)], columns))
    return lines


def usage_text(usage: Usage) -> str:
    """Such as `12.3k in · 480 out · $0.04`. Empty when the agent reports nothing."""
    parts = []
    if usage.tokens:
        parts.append(f"{_short(usage.input + usage.cache_write)} in")
        parts += [f"{_short(usage.cache_read)} cached"] if usage.cache_read else []
        parts.append(f"{_short(usage.output)} out")
    if usage.cost_usd:
        parts.append(dollars(usage.cost_usd))
    return " · ".join(parts)


def node_lines(node: Node, columns: int, unfolded: bool, above: Node | None) -> Iterator[Line]:
    """An entry in its place: indented under the call that started its subagent, dim if rewound."""
    entry, previous = node.entry, above.entry.kind if above else None
    if node.depth:
        previous = None
    elif above and above.depth:
        previous = EntryKind.NOTICE
    margin = [_NESTED] * min(node.depth, columns // _COLUMNS_PER_LEVEL)
    room = columns - width(margin)
    if above and above.depth < node.depth:
        yield clip([*margin, ("accent strong", one_line(entry.subagent))], columns)
    for line in entry_lines(entry, room, unfolded, previous, node.steps):
        yield [*margin, *(layered(line, "muted") if entry.rewound else line)]


def can_unfold(entry: Entry) -> bool:
    if entry.kind is EntryKind.OUTPUT:
        return len(entry.text) > 4 * FOLDED_CHARACTERS
    return entry.kind in (EntryKind.TOOL, EntryKind.THINKING) or len(entry.text) > FOLDED_CHARACTERS


def entry_lines(
    entry: Entry,
    columns: int,
    unfolded: bool = False,
    previous: EntryKind | None = None,
    steps: int = 0,
) -> Iterator[Line]:
    """Lazy, and few while folded. `previous`, the kind of the entry above, decides the spacing.

    `steps` counts the entries of the subagent that a call started.
    """
    if previous is not None and not (
        previous is entry.kind and previous in (EntryKind.TOOL, EntryKind.OUTPUT)
    ):
        yield []
    lines = (
        _call(entry.tool, columns, unfolded, steps)
        if entry.tool
        else _message(entry, columns, unfolded)
    )
    for line in lines:
        yield clip(line, columns)


def copy_text(entry: Entry) -> str:
    """What copying an entry gives: a message as written; a call's diff, or command and result."""
    if entry.tool is None:
        return entry.text
    call = entry.tool
    return call.diff or "\n".join(filter(None, (call.subject or call.input, call.result)))


def _message(entry: Entry, columns: int, unfolded: bool) -> Iterator[Line]:
    text, hidden = entry.text, 0
    if not unfolded and can_unfold(entry):
        cut = text.rfind("\n", FOLDED_CHARACTERS // 2, FOLDED_CHARACTERS)
        text = text[: cut if cut > 0 else FOLDED_CHARACTERS]
        hidden = len(entry.text) - len(text)
    match entry.kind:
        case EntryKind.USER:
            when = f"{datetime.fromtimestamp(entry.time):%H:%M}" if entry.time else ""
            facts = (f"turn {entry.turn}" if entry.turn else "", when)
            note = " · ".join(filter(None, (*facts, "rewound" if entry.rewound else "")))
            yield [("user", "▌ "), ("user strong", "You"), ("muted", f"  {note}".rstrip())]
            yield from indented(verbatim(text, "text", columns - 2), ("user", "▌ "), ("user", "▌ "))
        case EntryKind.ASSISTANT:
            yield from indented(markdown_lines(text, columns - 2), ("assistant", "● "))
        case EntryKind.THINKING if not unfolded:
            yield [("muted", "▸ Thinking  "), ("muted emphasis", _first_line(text).strip("*"))]
            return
        case EntryKind.THINKING:
            yield [("muted", "▾ Thinking")]
            yield from indented(markdown_lines(text, columns - 4, "muted"), _BAR, _BAR)
        case EntryKind.ERROR:
            yield from indented(verbatim(text, "error", columns - 2), ("error", "✗ "))
        case EntryKind.NOTICE:
            yield from indented(verbatim(text, "muted emphasis", columns - 2), ("muted", "· "))
        case _:
            yield from verbatim(text + "\n", "text", columns)
    if hidden:
        yield [("muted", f"▸ {_short(hidden)} more characters")]


def _call(call: ToolCall, columns: int, unfolded: bool, steps: int) -> Iterator[Line]:
    outcome: Line = [("text", "  ")]
    if steps:
        outcome.append(("accent", f"↳ {_counted(steps, 'step')} "))
    elif call.diff:
        added, removed = diff_counts(call.diff)
        outcome += [("added", f"+{added} "), ("removed", f"-{removed} ")]
    elif call.result.strip() and call.status is ToolStatus.OK:
        outcome.append(("muted", _counted(call.result.rstrip().count("\n") + 1, "line") + " "))
    outcome.append(_STATUS[call.status])
    name = one_line(call.name, 60)
    start: Line = [("muted", "▾ " if unfolded else "▸ "), ("tool", name), ("text", "  ")]
    if width(start) + width(outcome) > columns:
        outcome = [(outcome[-1][0], " " + outcome[-1][1][0])]
    room = columns - width(start) - width(outcome)
    subject = _first_line(call.subject)
    if subject.startswith("/") and " " not in subject:
        subject = path_end(subject, room)
    heading = [*start, ("text" if unfolded else "muted", subject)]
    yield spread(heading, outcome, min(columns, width(heading) + width(outcome)))
    if unfolded:
        whole_subject = subject == call.subject and cells(subject) <= room
        yield from indented(_details(call, columns - 4, whole_subject), _BAR, _BAR)


def _details(call: ToolCall, columns: int, subject_is_shown: bool) -> Iterator[Line]:
    result = call.result.rstrip("\n")
    parts: list[Iterable[Line]] = [
        () if subject_is_shown else verbatim(call.subject, "code", columns),
        _arguments(call, columns),
        diff_lines(call.diff, columns, names=call.diff.count("\n+++ ") > 1),
        verbatim(result, "error" if call.status is ToolStatus.FAILED else "text", columns),
    ]
    started = False
    for part in parts:
        for index, line in enumerate(part):
            if started and not index:
                yield []
            started = True
            yield line


def _arguments(call: ToolCall, columns: int) -> Iterator[Line]:
    """Those that the subject and the diff do not already show."""
    try:
        arguments = json.loads(call.input)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        yield from verbatim("" if call.input == call.subject else call.input, "muted", columns)
        return
    for name, value in arguments.items():
        if value != call.subject and not (call.diff and isinstance(value, str | list)):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield from verbatim(f"{name}: {text}", "muted", columns)


def _first_line(text: str) -> str:
    start = text[:_SUBJECT_SHOWN].strip()
    more = "\n" in start or len(text) > _SUBJECT_SHOWN
    return next(safe_lines(start), "") + (" …" if more else "")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _short(count: int) -> str:
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if count >= size * 0.99995:
            return f"{count / size:.1f}".removesuffix(".0") + unit
    return str(count)
