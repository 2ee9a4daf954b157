"""What is recorded about checkpoints and turns."""

import math
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

from termdeck.core.dataclass import dataclass

Span = tuple[float, float]


class CheckpointKind(StrEnum):
    NAMED = "named"
    BEFORE_TURN = "before-turn"
    AFTER_TURN = "after-turn"
    BEFORE_REVERT = "before-revert"


@dataclass(frozen=True)
class Position:
    """A place in a conversation. Only the agent knows what the two strings mean."""

    conversation: str
    place: str


@dataclass(frozen=True)
class Checkpoint:
    number: int
    kind: CheckpointKind
    snapshot: str
    created_at: float
    name: str = ""
    label: str = ""
    session: str = ""
    shared: bool = False
    """Another session's turn overlapped this one, so the files may have changes from both."""
    position: Position | None = None
    base: int | None = None
    """The checkpoint that the counts compare with: a turn's start, or else the one before."""
    files: int = 0
    added: int = 0
    removed: int = 0

    @property
    def can_be_undone(self) -> bool:
        """Whether it marks a turn or a revert, which are what `undo` takes back."""
        return self.kind in (CheckpointKind.AFTER_TURN, CheckpointKind.BEFORE_REVERT)

    @property
    def title(self) -> str:
        if self.kind is CheckpointKind.BEFORE_TURN:
            return f"before: {self.label or 'turn'}"
        if self.kind is CheckpointKind.BEFORE_REVERT:
            return f"before {self.label}"
        return self.name or self.label or "turn"


@dataclass(frozen=True)
class CallLog:
    """Where an agent logs its tool calls."""

    format: str
    conversation: str
    env: Mapping[str, str]


@dataclass(frozen=True)
class Stint:
    """When one session's turn ran. An end that has not come yet is infinite."""

    session: str
    began: float
    ended: float = math.inf
    waits: tuple[Span, ...] = ()
    """When it was waiting for the user."""
    log: CallLog | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Stint":
        waits = tuple((start, end) for start, end in fields["waits"])
        log = fields["log"] and CallLog(**fields["log"])
        return cls(fields["session"], fields["began"], fields["ended"], waits, log)


@dataclass(frozen=True)
class Mark:
    """A scan during a turn that found changes."""

    snapshot: str
    since: float
    """When the scan before it began."""
    at: float
    written: Mapping[str, Span]
    """For each changed path, the earliest and the latest time for its last write."""


@dataclass(frozen=True)
class Trail:
    """What is noted while a turn is open, to tell at its end which changes are its own."""

    own: Stint
    scanned_at: float
    marks: tuple[Mark, ...] = ()
    peers: tuple[Stint, ...] = ()
    """The other sessions' turns that have ended meanwhile."""

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Trail":
        """The inverse of `dataclasses.asdict`."""
        return cls(
            Stint.from_json(fields["own"]),
            fields["scanned_at"],
            tuple(Mark(**mark) for mark in fields["marks"]),
            tuple(map(Stint.from_json, fields["peers"])),
        )


@dataclass(frozen=True)
class CheckpointedTurn:
    """A session's turn: the one in progress, or the next while `started_at` is None."""

    root: Path
    session: str
    snapshot: str = ""
    """The files before the turn; empty when the workspace was skipped."""
    snapshot_at: float = 0
    started_at: float | None = None
    label: str = ""
    shared: bool = False
    position: Position | None = None
    pid: int | None = None
    trail: Trail | None = None


@dataclass(frozen=True)
class Skip:
    """Why a workspace gets no checkpoints, and the limits that held when that was found."""

    reason: str
    at: float
    limits: str
