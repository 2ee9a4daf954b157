"""Turn what `transcript show` gives as JSON back into what is drawn."""

from collections.abc import Iterator
from typing import Any

from termdeck.core.conversation import Conversation, Details, Entry, EntryKind, Node, Route
from termdeck.machines.messages import checked


def conversation_of(shown: dict[str, Any]) -> Conversation:
    return Conversation(
        shown["id"],
        shown["agent"],
        checked(shown, Details),
        shown["started_at"],
        shown["updated_at"],
        shown["turns"],
        range(0),
        plain=any(entry["kind"] == EntryKind.OUTPUT for entry in shown["entries"]),
        handed_from=shown["handed_from"] or "",
        handed_to=shown["handed_to"] or "",
    )


def nodes_of(entries: list[dict[str, Any]], above: Route = ()) -> Iterator[Node]:
    for fields in entries:
        entry, steps = checked(fields, Entry), fields.get("entries", [])
        route = (*above, entry.position)
        yield Node(route, entry, len(steps))
        yield from nodes_of(steps, route)
