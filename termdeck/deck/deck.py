"""What the parts of the server share. It holds them together and does nothing itself."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar, cast

from termdeck.agents.catalogue import Profiles, load_profiles
from termdeck.config.settings import Settings
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.deck.events import Changed, Events
from termdeck.deck.session import Session
from termdeck.deck.sessions import Sessions
from termdeck.deck.store_thread import StoreThread
from termdeck.deck.tabs import Tabs
from termdeck.keeper.link import KeeperLink
from termdeck.store.database import Database
from termdeck.store.documents import LAYOUT_DOCUMENT

T = TypeVar("T")


@dataclass(frozen=True)
class Reloaded:
    """`Deck.settings` and `Deck.profiles` are new."""


class Deck:
    def __init__(self, paths: Paths, database: Database, settings: Settings) -> None:
        self.paths = paths
        self.settings = settings
        self.profiles: Profiles = load_profiles(settings)
        self.settings_checks: list[Callable[[Settings], object]] = []
        """Each raises ConfigError to refuse new settings. They run in a thread."""
        self.before_prompt: list[Callable[[Session], Awaitable[None]]] = []
        """Each is awaited before an agent is launched with a prompt, or sent a queued one."""
        self.before_answer: list[Callable[[Session], Awaitable[None]]] = []
        """Each is awaited before a session is sent the answer to a request."""
        self.before_panes: list[Callable[[], Awaitable[None]]] = []
        """Each is awaited as the server starts, before a pane with no session is removed."""
        self.events = Events(paths.server_log)
        self.store = StoreThread(database, self.events)
        self.keeper = KeeperLink(paths)
        self.sessions = Sessions(self.store, self.events, self.keeper, paths)
        self.tabs = Tabs(self._layout_changed)
        self.cleanup = AsyncExitStack()
        """Unwound when the server stops."""
        self._parts: dict[object, Any] = {}

    def start(self, *kinds: Callable[["Deck"], object]) -> None:
        """Make one part of each class, in this order. `server/parts.py` lists them."""
        for kind in kinds:
            self._parts[kind] = kind(self)

    def part(self, kind: type[T]) -> T:
        """The part of this class, which has been started."""
        return cast(T, self._parts[kind])

    def _layout_changed(self, panes: tuple[str, ...]) -> None:
        self.store.keep(LAYOUT_DOCUMENT, self.tabs.document)
        self.events.emit(Changed(panes))
