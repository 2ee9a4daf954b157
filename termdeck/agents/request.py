"""What an agent asks of the user, wherever that was learnt."""

import os
from dataclasses import dataclass

from termdeck.agents.view import squashed
from termdeck.core.signal import Particulars, SignalKind

_LEAST_SHOWN = 200
_CUT_MARK = 30
"""The length of a note such as `… 10 more lines`."""


@dataclass
class Request(Particulars):
    kind: SignalKind
    text: str

    def is_shown_as(self, shown: "Request") -> bool:
        """Whether a dialog, which may be cut or wrapped, is about this exact request."""
        if self.kind is not shown.kind or bool(self.command) != bool(shown.command):
            return False
        if shown.paths:
            names = sorted(map(os.path.basename, self.paths))
            return names == sorted(map(os.path.basename, shown.paths))
        whole, part = squashed(self.text), squashed(shown.text)
        if self.command or self.kind is SignalKind.QUESTION:
            start = part[:-_CUT_MARK]
            cut = len(start) >= _LEAST_SHOWN and len(whole) > len(part) and whole.startswith(start)
            return whole == part or (cut and not shown.complete)
        return whole in part or self.tool.rpartition("__")[2].lower() in part.lower()


def is_plug_in(tool: str) -> bool:
    """An MCP server's tool. Its `path` may be in another repository, or only one of its targets."""
    return tool.startswith("mcp__")
