"""The event of a finished worktree. It is apart, so that a listener imports nothing heavy."""

from termdeck.core.dataclass import dataclass
from termdeck.deck.tabs import Viewpoint


@dataclass(frozen=True)
class WorktreeFinished:
    """Its work is merged, pushed or kept on its branch, and its folder is gone."""

    path: str
    landed: bool
    """It was merged, or became a pull request."""
    viewpoint: Viewpoint | None
    """Of the user in the deck who finished it."""
