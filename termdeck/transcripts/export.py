"""Write a transcript as markdown or JSON, piece by piece. Both are safe to print."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime

from termdeck.core.conversation import Conversation, Entry, EntryKind, Node, ToolCall
from termdeck.core.spending import dollars
from termdeck.core.text import one_line, visible
from termdeck.transcripts.tree import Tree

_BACKTICKS = re.compile(r"`{3,}")
_FENCE = re.compile(r"^ {0,3}(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)


def describe(conversation: Conversation) -> dict[str, object]:
    """A conversation as flat JSON, for exports and listings."""
    return {
        "id": conversation.id,
        "agent": conversation.agent,
        **asdict(conversation.details),
        "handed_from": conversation.handed_from or None,
        "handed_to": conversation.handed_to or None,
        "started_at": conversation.started_at,
        "updated_at": conversation.updated_at,
        "turns": conversation.turns,
    }


def nested(tree: Tree, call: Node | None = None) -> Iterator[dict[str, object]]:
    """The main thread's entries as JSON. A call that started a subagent has `entries` too."""
    for node in tree.children(call):
        yield asdict(node.entry) | ({"entries": list(nested(tree, node))} if node.steps else {})


def as_json(conversation: Conversation, tree: Tree) -> Iterator[str]:
    yield json.dumps(describe(conversation)).removesuffix("}") + ', "entries": ['
    for index, entry in enumerate(nested(tree)):
        yield (",\n" if index else "\n") + json.dumps(entry)
    yield "\n]}\n"


def as_markdown(conversation: Conversation, tree: Tree) -> Iterator[str]:
    details, usage = conversation.details, conversation.details.usage
    facts = {
        "Agent": conversation.agent,
        "Model": details.model,
        "Conversation": conversation.id,
        "Forked from": details.parent,
        "Taken over from": conversation.handed_from,
        "Handed over to": conversation.handed_to,
        "Folder": details.folder,
        "Started": f"{datetime.fromtimestamp(conversation.started_at):%Y-%m-%d %H:%M}",
        "Tokens": f"{usage.tokens:,}" if usage.tokens else "",
        "Cost": dollars(usage.cost_usd) if usage.cost_usd else "",
    }
    yield f"# {details.title or one_line(conversation.id)}\n\n"
    yield "".join(f"- {name}: {one_line(fact, 1000)}\n" for name, fact in facts.items() if fact)
    speaker, depth = "", 0
    for node in tree:
        entry = node.entry
        text = _markdown(entry)
        if node.depth > depth:
            text = f"**Subagent: {one_line(entry.subagent)}**\n\n{text}"
        elif not node.depth:
            now_speaking = "You" if entry.kind is EntryKind.USER else one_line(conversation.agent)
            is_new = now_speaking != speaker and entry.kind is not EntryKind.NOTICE
            if entry.kind is EntryKind.USER or is_new:
                speaker = now_speaking
                yield f"\n## {speaker}{' (rewound)' if entry.rewound else ''}\n"
        # A subagent's work is one block quote, which an empty line would end.
        gap, margin = "> " * min(depth, node.depth), "> " * node.depth
        lines = visible(text).split("\n")
        yield f"{gap.rstrip()}\n" + "".join(f"{margin}{line}\n" for line in lines)
        depth = node.depth


def _markdown(entry: Entry) -> str:
    if entry.tool:
        return _call(entry.tool)
    match entry.kind:
        case EntryKind.OUTPUT:
            return _fenced(entry.text, "text")
        case EntryKind.USER | EntryKind.ASSISTANT:
            return _fences_closed(entry.text.strip("\n"))
    label = "" if entry.kind is EntryKind.NOTICE else f"**{entry.kind.capitalize()}:** "
    return "> " + label + entry.text.strip("\n").replace("\n", "\n> ")


def _call(call: ToolCall) -> str:
    parts = [
        (call.subject, "text"),
        (call.diff, "diff"),
        ("" if call.diff or call.subject else call.input, "json"),
        (call.result, "text"),
    ]
    blocks = (_fenced(text, language) for text, language in parts if text.strip())
    return "\n\n".join([f"**{one_line(call.name)}** ({call.status})", *blocks])


def _fenced(text: str, language: str) -> str:
    fence = "`" * (max(map(len, _BACKTICKS.findall(text)), default=2) + 1)
    return "\n".join([fence + language, text.rstrip("\n"), fence])


def _fences_closed(text: str) -> str:
    """A reply cut off inside a code block must not turn the rest of the file into code."""
    opened = ""
    for fence, rest in _FENCE.findall(text):
        if not opened:
            opened = fence
        elif fence.startswith(opened) and not rest.strip():
            opened = ""
    return f"{text}\n{opened}" if opened else text
