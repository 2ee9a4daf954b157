"""How ralph tells the server a request, whole, and how the answer comes back."""

import json
from dataclasses import asdict

from termdeck.agents.logs.fields import Json, mapping, string, strings
from termdeck.agents.request import Request
from termdeck.core.signal import SignalKind


def offering(id: str, request: Request) -> str:
    """The payload. Its id stays the same when a request is offered to the next server."""
    return json.dumps({"ralph": {"id": id, **asdict(request)}})


def offered(payload: Json) -> tuple[str, Request] | None:
    fields = mapping(payload.get("ralph"))
    if not string(fields.get("id")):
        return None
    asks = fields.get("kind") == SignalKind.QUESTION
    return fields["id"], Request(
        SignalKind.QUESTION if asks else SignalKind.APPROVAL,
        string(fields.get("text")),
        source="hook",
        complete=True,
        tool=string(fields.get("tool")),
        command=string(fields.get("command")),
        paths=tuple(strings(fields.get("paths"))),
        diff=string(fields.get("diff")),
        detail=string(fields.get("detail")),
        choices=tuple(strings(fields.get("choices"))),
    )
