"""What the client, the keyboard and the pointer need from anything that is on the screen.

`View` is the implementation. It needs a client, and a client holds views, so their shared interface
is here, where neither has to import the other.
"""

from abc import abstractmethod
from collections.abc import Callable

from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab
from termdeck.deck.tiling import Rect
from termdeck.terminal.events import Key, Mouse, Paste
from termdeck.ui.keynames import Hint
from termdeck.ui.toolkit import urwid

Handler = Callable[[], object]


class ScreenPart(urwid.Widget):
    _sizing = frozenset([urwid.Sizing.BOX])

    modes: tuple[str, ...] = ()
    """The modes of the keymap that apply here; the first to have a key wins."""
    numbers_panes = False
    """While it is open, each pane's border shows its number."""
    follows_mouse = False
    """While it is on top, it gets every mouse event, even those outside it."""
    dims_behind = False
    """While it is open, what lies under it is drawn faintly."""
    opened_by = ""
    """The action after the prefix that led to it, if that stacks its views over others."""
    takes_every_key = False
    """While it is on top, it gets even the prefix."""
    takes_text = False
    """Printable keys are text here, whatever they are bound to."""

    def place(self, area: Rect) -> Rect:
        """The part of `area` that it covers."""
        return area

    def handler(self, action: str) -> Handler | None:
        """What `action` does right now, if anything. By default, `page-up` calls `on_page_up`."""
        return getattr(self, "on_" + action.replace("-", "_"), None)

    @abstractmethod
    def press(self, key: Key) -> None: ...

    @abstractmethod
    def pasted(self, paste: Paste) -> None: ...

    def mouse(self, event: Mouse) -> None:
        """The event's position counts from this part's corner, and may lie outside it."""

    def double_click(self, event: Mouse) -> None:
        """Called after `mouse` for the second press."""

    def triple_click(self, event: Mouse) -> None:
        """Called after `mouse` for the third press, and any further one."""

    def pointed_at(self, event: Mouse) -> Session | Tab | None:
        """The session or tab that is drawn there, for the menu of a right click."""
        return None

    @abstractmethod
    def hints(self) -> list[Hint]:
        """The keys that work right now."""

    @abstractmethod
    def help_hint(self) -> Hint | None:
        """The key that shows the rest of its keys."""

    async def selected_text(self) -> str:
        """What the user has marked in it, for a command of their own."""
        return ""

    def closed(self) -> None:
        """It has left the screen for good: stop listening, and cancel what it started."""
