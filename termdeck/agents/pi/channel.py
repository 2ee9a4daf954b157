"""How termdeck's extension is loaded into pi, what it asks through the hook, and the answer."""

import json
import os
from collections.abc import AsyncIterator, Mapping, Set
from dataclasses import replace
from pathlib import Path

from termdeck.agents.channel import Channel, ChannelState, Offer, PlainOffer
from termdeck.agents.logs.fields import Json, mapping, string
from termdeck.agents.tool_requests import tool_request
from termdeck.core.daemon import python_module
from termdeck.core.paths import Paths

EXTENSION = Path(__file__).with_name("extension.js")
SETTINGS_VARIABLE = "TERMDECK_PI"


def conversations_folder() -> Path:
    """The folder where each pi names its conversation, in a file called after its pid."""
    return Paths().run / "pi"


def session_settings() -> Json:
    """What the extension needs in order to reach this termdeck."""
    return {"hook": python_module("termdeck.cli.hook"), "folder": str(conversations_folder())}


class PiChannel(Channel):
    holds_modes = True

    def launch(self, options: Set[str]) -> tuple[list[str], dict[str, str]]:
        return ["-e", str(EXTENSION)], {SETTINGS_VARIABLE: json.dumps(session_settings())}

    async def listen(self, env: Mapping[str, str]) -> AsyncIterator[ChannelState]:
        yield ChannelState(connected=SETTINGS_VARIABLE in env)

    def read_hook(self, payload: Json, tasks: Mapping[str, str]) -> Offer | None:
        asked = mapping(payload.get("pi"))
        if not (tool := string(asked.get("tool"))):
            return None
        request = tool_request(tool, mapping(asked.get("input")), "hook", string(asked.get("cwd")))
        detail = "\n".join(filter(None, [*map(_link_warning, request.paths), request.detail]))
        request = replace(request, detail=detail, always=string(asked.get("always")))
        return PlainOffer(requests=[request], id=string(asked.get("id")), in_pane=True)


CHANNEL = PiChannel()


def _link_warning(path: str) -> str:
    """In `edits` mode, a link is often the only reason why pi asks."""
    real = os.path.realpath(path) if os.path.isabs(path) and "\0" not in path else path
    return "" if real == path else f"A link leads from there to {real}."
