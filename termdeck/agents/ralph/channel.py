"""How ralph tells the server a request, whole, and how the answer comes back."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from termdeck.agents.channel import Channel, Offer, PlainOffer
from termdeck.agents.logs.fields import Json, mapping, string, strings
from termdeck.agents.request import APPROVAL_WITH_REASON, Request
from termdeck.core.signal import SignalKind, Takes


def hook_payload(id: str, request: Request) -> str:
    """The id stays the same when a request is offered to the next server."""
    return json.dumps({"ralph": {"id": id, **asdict(request)}})


class RalphChannel(Channel):
    always_open = True

    def read_hook(self, payload: Json, tasks: Mapping[str, str]) -> Offer | None:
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
            always=string(fields.get("always")),
            choices=tuple(strings(fields.get("choices"))),
            takes=(Takes.WORDS, Takes.DENIAL, Takes.FOLLOW_UP) if asks else APPROVAL_WITH_REASON,
        )
        return PlainOffer(requests=[request], id=fields["id"], in_pane=True)


CHANNEL = RalphChannel()
