"""The ways in which a checkpoint or a revert is refused."""

from collections.abc import Sequence

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line


class CheckpointError(TermdeckError):
    """Any of the failures below, or one that no caller tells apart."""


class WorkspaceSkipped(CheckpointError):
    """The workspace is a home folder, or is past a limit."""


class UnknownCheckpoint(CheckpointError):
    """No checkpoint has that name or number."""


class AgentWorking(CheckpointError):
    """A turn is open in the workspace."""


class StalePreview(CheckpointError):
    """The files changed between a revert's preview and its confirmation."""


class UndoConflict(CheckpointError):
    """A turn or a revert cannot be undone alone, since later changes build on it."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = tuple(paths)
        super().__init__(
            f"later changes conflict with undoing that, in {one_line(', '.join(paths[:50]))}; "
            "undo those first, or revert to the checkpoint before it"
        )
