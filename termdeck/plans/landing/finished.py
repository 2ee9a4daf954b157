"""The event of a finished worktree. It has its own file, so a listener imports nothing heavy."""

from termdeck.core.dataclass import dataclass
from termdeck.deck.tabs import Viewpoint


@dataclass(frozen=True)
class WorktreeFinished:
    """Its work is merged, pushed or kept on its branch, and its folder is gone."""

    path: str
    landed: bool
    """It was merged, or became a pull request."""
    viewpoint: Viewpoint | None
    """The viewpoint of the user who finished it, if they did so in the deck."""
