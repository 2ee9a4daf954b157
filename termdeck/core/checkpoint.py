"""What is recorded about checkpoints and turns."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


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
    """Another session's turn overlapped this one, so some of the changes may be that session's."""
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


@dataclass(frozen=True)
class Skip:
    """Why a workspace gets no checkpoints, and the limits that held when that was found."""

    reason: str
    at: float
    limits: str
