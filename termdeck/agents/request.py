"""What an agent asks of the user, wherever that was learnt."""

from collections.abc import Mapping
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.signal import Particulars, SignalKind, Takes

APPROVAL_WITH_REASON = (Takes.APPROVAL, Takes.DENIAL, Takes.REASON)
LEAVE_EMPTY = "Leave it empty"
"""The last choice for a form's field that is optional."""
_WRITERS = frozenset(["create", "edit", "notebookedit", "overwrite", "write", "writefile"])


@dataclass
class Request(Particulars):
    kind: SignalKind
    text: str
    contents: Mapping[str, str] = field(default_factory=dict)
    """By path, the new text of each file that it writes whole."""
    heading: str = ""
    """What the agent's dialog calls it, where that is not its text."""

    @property
    def writes(self) -> bool:
        """A dialog on the screen gives no diff, so there the tool's name has to tell."""
        return bool(self.paths and (self.diff or self.contents or self.tool.lower() in _WRITERS))


def mcp_name(tool: str) -> str:
    """`tool` if that is the name of an MCP server's tool, and otherwise nothing."""
    return tool if tool.startswith("mcp__") else ""


def subagent_name(kind: str, task: str) -> str:
    """Several of one kind run at once, so its task tells which one it is."""
    return f"{kind} ({task})" if kind and task else kind or task


def plan_title(plan: str) -> str:
    first = next((line for line in plan.splitlines() if line.strip("# \t")), "")
    return first.strip("# \t") or "A plan"
