"""A changed file, as a diff view is given it."""

from collections.abc import Callable

from termdeck.core.dataclass import dataclass
from termdeck.workspace.files.names import shown


@dataclass(frozen=True)
class DiffFile:
    path: str
    patch: Callable[[], str]
    """Its unified diff. It is called in a thread, when the file is shown."""
    status: str = "modified"
    """`created`, `deleted`, `modified`, `renamed`, or any other word."""
    added: int = 0
    removed: int = 0
    note: str = ""
    """Shown after its status."""
    staged: bool = False
    source: str = ""
    """The path that it had before a rename."""
    stamp: object = None
    """Differs whenever its patch may. It can be hashed."""

    @property
    def name(self) -> str:
        return shown(self.path)

    @property
    def key(self) -> str:
        """A file is listed twice when part of its change is staged."""
        return f"{self.staged:d}{self.path}"
