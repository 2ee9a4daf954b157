"""One list in the sidebar."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from enum import Enum, auto

from termdeck.core.dataclass import dataclass
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line


class Rank(Enum):
    """In which order items get the sidebar's rows."""

    REQUEST = auto()
    """It waits for an answer. The selection starts on the first of these."""
    PRESENT = auto()
    HISTORY = auto()


@dataclass(frozen=True)
class Item:
    key: str
    """Keeps the selection on the same thing while the list changes."""
    lines: Sequence[Line]
    actions: Mapping[str, Handler]
    """By their names in the panel's mode. A click runs `open`.

    While the item is partly hidden, every action but `open` runs `details` instead.
    """
    buttons: Sequence[tuple[str, str]] = field(default=())
    """Actions to show under it, each with its word."""
    current: bool = False
    """It is what the client is looking at."""
    rank: Rank = Rank.PRESENT
    """Within a panel, the items come in this order."""
    brief: Line | None = None
    """What to show when there is room for one line only; by default its first."""
    session: str = ""
    """The id of the session that it is about, for the menu of a right click."""
    is_heading: bool = False
    hints: Sequence[tuple[str, str]] = ()
    """Keys that the keymap has no hint for, each with its word."""

    @property
    def height(self) -> int:
        return len(self.lines) + (1 if self.buttons else 0)


class Panel:
    title = ""
    """In lower case, it is also its name in the setting `sidebar.panels`."""
    mode = ""
    """The keymap's mode for its items."""
    empty = ""
    """What to say when it has no items. With nothing to say, it is left out."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def items(self, width: int) -> Sequence[Item]:
        """This runs for every frame, so it only reads what is in memory."""
        return ()

    def dealt_with(self, key: str) -> bool:
        """Whether this request is gone because the user answered it in this panel."""
        return False

    def remark(self) -> Line:
        """A count or progress, for the right of its title."""
        return []
