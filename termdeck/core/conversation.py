"""A conversation as messages and tool calls, whichever agent held it.

Times are seconds since the epoch, and 0 when unknown. Text is as the agent wrote it, control
characters included: whoever shows it makes it safe.
"""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from termdeck.core.dataclass import dataclass


class EntryKind(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    THINKING = "thinking"
    TOOL = "tool"
    NOTICE = "notice"
    ERROR = "error"
    OUTPUT = "output"


class ToolStatus(StrEnum):
    PENDING = "pending"
    OK = "ok"
    FAILED = "failed"
    DENIED = "denied"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    subject: str = ""
    """What the call acts on, in full: the command, path or pattern."""
    input: str = ""
    """The arguments: a JSON object, or the bare text of a tool that takes only text."""
    result: str = ""
    diff: str = ""
    """The files it changed or asked to change, as a unified diff."""
    status: ToolStatus = ToolStatus.PENDING


@dataclass(frozen=True, slots=True)
class Entry:
    """One message, tool call or stretch of a plain program's output."""

    key: str
    """Unique in its conversation. A later entry with the same key replaces this one in place."""
    kind: EntryKind
    text: str = ""
    time: float = 0
    tool: ToolCall | None = None
    position: int = 0
    """Its place in the transcript, counted from 0. Set by the index, in the order of arrival."""
    turn: int = 0
    """How many prompts the transcript holds up to here. Set by the index."""
    subagent: str = ""
    """The name of the subagent whose work this is. Empty in the main thread."""
    under: str = ""
    """The key of the call that started that subagent."""
    rewound: bool = False
    """The user went back to before this, so the agent no longer knows it. Set by the index."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Entry":
        """The inverse of `dataclasses.asdict`."""
        tool = fields["tool"]
        call = ToolCall(**tool | {"status": ToolStatus(tool["status"])}) if tool else None
        return replace(cls(**fields), kind=EntryKind(fields["kind"]), tool=call)

    def shortened(self, most: int) -> "Entry":
        """With the start of each of its texts."""
        texts = ("name", "subject", "input", "result", "diff")
        call = self.tool and replace(self.tool, **{n: getattr(self.tool, n)[:most] for n in texts})
        return replace(self, text=self.text[:most], tool=call)


Route = tuple[int, ...]
"""The positions of the calls that an entry lies under, then its own. Routes sort as one reads."""

START: Route = (-1,)
END: Route = (1 << 40,)


@dataclass(frozen=True, slots=True)
class Node:
    """An entry in its place."""

    route: Route
    entry: Entry
    steps: int
    """How many entries lie directly under it."""

    @property
    def depth(self) -> int:
        return len(self.route) - 1


@dataclass(frozen=True, slots=True)
class Rewind:
    """The main thread is undone from the entry `first` up to the entry `notice`. Both are keys."""

    first: str
    notice: str


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens spent. The four counts do not overlap."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cost_usd: float | None = None
    """None when the agent has reported none."""

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
            sum(costs) if costs else None,
        )

    def at_least(self, other: "Usage") -> "Usage":
        """The more complete of two counts of the same spending."""
        costs = [cost for cost in (self.cost_usd, other.cost_usd) if cost is not None]
        larger = self if self.tokens >= other.tokens else other
        return replace(larger, cost_usd=max(costs, default=None))


@dataclass(frozen=True, slots=True)
class Charge:
    """What one request to a model spent."""

    time: float
    model: str
    usage: Usage


@dataclass(frozen=True, slots=True)
class Details:
    """What a log says about its conversation as a whole."""

    title: str = ""
    folder: str = ""
    model: str = ""
    parent: str = ""
    """The conversation that this one was forked from, where the agent records it."""
    usage: Usage = Usage()

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Details":
        """The inverse of `dataclasses.asdict`."""
        return replace(cls(**fields), usage=Usage(**fields["usage"]))


@dataclass(frozen=True, slots=True)
class Conversation:
    """A conversation in the index."""

    id: str
    agent: str
    details: Details
    started_at: float
    updated_at: float
    turns: int
    positions: range
    """The positions of its entries. They start above 0 once old output has been dropped."""
    plain: bool = False
    """It is a program's output, and its id is the session's: there is nothing to resume."""
    home: tuple[tuple[str, str], ...] = ()
    """The variables that said where its log is, when that was last read."""
    handed_from: str = ""
    handed_to: str = ""
    """The ids of the transcripts in which its work began and went on, with other agents."""


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    position: int
    time: float
    prompt: str
    """The start of the prompt, on one line."""
    rewound: bool = False
