"""How wide one client's sidebar is, and changing that."""

from termdeck.config.sections.sidebar import RAIL_BELOW, WIDEST, SidebarSettings
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client

RAIL_WIDTH = 8
_NARROWEST = 20
_LEAST_FOR_PANES = 10
_LEAST_OVER_PANES = 34
_STEP = 2


class SidebarWidth:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._settings = client.deck.settings[SidebarSettings]
        self._chosen: int | None = None
        self._rail: bool | None = None
        """The width and the form that were chosen in this client, until their settings change."""
        self._columns = 0

    def fit(self, columns: int) -> None:
        """Call for each frame, with the terminal's width."""
        before, self._settings = self._settings, self._client.deck.settings[SidebarSettings]
        if before.width != self._settings.width:
            self._chosen = None
        if before.rail != self._settings.rail or self._is_narrow != (columns < RAIL_BELOW):
            self._rail = None
        self._columns = columns

    @property
    def _is_narrow(self) -> bool:
        return self._columns < RAIL_BELOW

    @property
    def is_rail(self) -> bool:
        return self._settings.rail and self._is_narrow if self._rail is None else self._rail

    @property
    def _full(self) -> int:
        return self._chosen or self._settings.width or min(max(26, self._columns // 5), 38)

    @property
    def beside_panes(self) -> int:
        """The columns that it takes from the panes."""
        width = RAIL_WIDTH if self.is_rail else min(self._full, self._widest)
        has_room = self._columns >= max(self._settings.hide_below, width + _LEAST_FOR_PANES)
        return width if self._client.sidebar_shown and has_room else 0

    @property
    def _widest(self) -> int:
        """A width that suited a large terminal leaves half of a small one to the panes."""
        return min(WIDEST, max(_NARROWEST, self._columns // 2))

    @property
    def opened(self) -> int:
        """Its width while it has the keyboard. It may then lie over the panes."""
        if self.beside_panes and not self.is_rail:
            return self.beside_panes
        width = max(self._full, _LEAST_OVER_PANES)
        return width if self._columns >= width + _LEAST_FOR_PANES else self._columns

    def needs_edge(self, width: int) -> bool:
        """While it lies over the panes it draws an edge, since no pane's border is beside it."""
        return width not in (self.beside_panes, self._columns)

    def drag(self, first: Mouse, width_before: int, event: Mouse) -> None:
        if event.x != first.x or self.beside_panes != width_before:
            self._resize(width_before + event.x - first.x)
            if event.action == "release":
                self._remember()

    def step(self, direction: int) -> None:
        width = self.beside_panes + direction * _STEP
        if self.is_rail:
            self._rail = direction < 0
        elif self.beside_panes:
            self._resize(width if width >= _NARROWEST else 0)
        self._remember()

    def toggle_rail(self) -> None:
        self._rail, self._client.sidebar_shown = not self.is_rail, True
        self._remember()

    def _resize(self, width: int) -> None:
        self._rail = width < (RAIL_WIDTH + _NARROWEST) // 2
        self._chosen = None if self._rail else min(max(_NARROWEST, width), self._widest)
        self._client.redraw()

    def _remember(self) -> None:
        """Store the choice in the database, so that a drag never rewrites the config file."""
        client, values = self._client, {}
        if self._chosen not in (None, self._settings.width):
            values["sidebar.width"] = str(self._chosen)
        if self._is_narrow and self.is_rail != self._settings.rail:
            values["sidebar.rail"] = str(self.is_rail).lower()
        for key, value in () if client.context.read_only else values.items():
            client.run("config set", key=key, value=value, stored=True)
