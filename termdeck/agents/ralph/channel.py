"""How ralph tells the server a request, whole, and how the answer comes back."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from termdeck.agents.hook_call import HookCall
from termdeck.agents.logs.fields import Json, mapping, string, strings
from termdeck.agents.request import APPROVAL_WITH_REASON, Request
from termdeck.core.answer import Answer
from termdeck.core.signal import SignalKind, Takes


def offering(id: str, request: Request) -> str:
    """The payload. Its id stays the same when a request is offered to the next server."""
    return json.dumps({"ralph": {"id": id, **asdict(request)}})


def ralph_call(payload: Json) -> HookCall | None:
    fields = mapping(payload.get("ralph"))
    if not string(fields.get("id")):
        return None
    asks = fields.get("kind") == SignalKind.QUESTION
    request = Request(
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
        takes=(Takes.WORDS, Takes.DENIAL, Takes.FOLLOW_UP) if asks else APPROVAL_WITH_REASON,
    )
    return HookCall([request], _output, in_pane=True, id=fields["id"])


def _output(answers: Sequence[Answer]) -> Json:
    return {"decision": answers[-1].decision, "text": answers[-1].text}
