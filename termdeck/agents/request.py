"""What an agent asks of the user, wherever that was learnt."""

from dataclasses import dataclass

from termdeck.core.signal import Particulars, SignalKind


@dataclass
class Request(Particulars):
    kind: SignalKind
    text: str


def is_plug_in(tool: str) -> bool:
    """An MCP server's tool. Its `path` may be in another repository, or only one of its targets."""
    return tool.startswith("mcp__")
