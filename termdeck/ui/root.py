"""The whole screen of one client: which view goes where."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar

from termdeck.deck.popups import Popup
from termdeck.deck.session import Session
from termdeck.deck.tiling import Rect
from termdeck.terminal.rows import Row
from termdeck.ui.canvas import composed
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.hint_bar import HintBar, MessageBar
from termdeck.ui.keynames import Hint, key_of, spelled
from termdeck.ui.pane import Border, Pane
from termdeck.ui.popup import PopupBorder
from termdeck.ui.prefix_keys import PrefixKeys, prefix_hints
from termdeck.ui.rail import Rail
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.sidebar import Sidebar
from termdeck.ui.status_line import figures_of
from termdeck.ui.tab_bar import TabBar
from termdeck.ui.toolkit import urwid
from termdeck.ui.view import View
from termdeck.ui.views.welcome import Welcome

_LEAST_LINES_FOR_BARS = 6
_EVERYDAY_ACTIONS = ("help", "new-session", "inbox", "overview")


class Root(urwid.Widget):
    _sizing = frozenset([urwid.Sizing.BOX])
    no_cache: ClassVar = ["render"]

    def __init__(self, client: Client, features: Sequence[Feature]) -> None:
        super().__init__()
        self._client = client
        self.sidebar = Sidebar(client, features)
        self._rail = Rail(client)
        self._tab_bar, self._welcome = TabBar(client), Welcome(client)
        segments = {name: one for feature in features for name, one in feature.segments.items()}
        self._hint_bar, self._message_bar = (
            HintBar(client, partial(figures_of, client, segments), self._hints),
            MessageBar(client),
        )
        self._prefix_keys = PrefixKeys(client)
        self._panes: dict[Session, tuple[Border, Pane]] = {}
        self._popup_border: PopupBorder | None = None
        self.popup_parts: list[tuple[ScreenPart, Rect]] = []
        """The border of the last frame's popup, and what was inside it."""
        self.placed: list[tuple[ScreenPart, Rect]] = []
        """The last frame, from the bottom up."""
        self.bare: dict[Session, tuple[Pane, Rect]] = {}
        """The panes that the last frame showed with nothing over them."""
        self.covered: set[Session] = set()
        """The sessions whose panes it showed in part, or with a view in place of their screen."""
        self.insides: dict[Session, Rect] = {}
        """The area inside each shown pane's border."""
        self.typing_in: Session | None = None
        """The session whose program had the keyboard in the last frame."""

    def pane(self, session: Session) -> Pane:
        if isinstance(session, Popup):
            return self._border_of(session).pane
        return self._parts(session)[1]

    def _border_of(self, popup: Popup) -> PopupBorder:
        if self._popup_border is None or self._popup_border.popup is not popup:
            self._popup_border = PopupBorder(self._client, popup)
        return self._popup_border

    def _parts(self, session: Session) -> tuple[Border, Pane]:
        if session not in self._panes:
            self._panes[session] = Border(self._client, session), Pane(self._client, session)
        return self._panes[session]

    def keyboard_view(self) -> ScreenPart | None:
        """The view that has the keyboard; None when a program has it."""
        client = self._client
        if client.views:
            return client.views[-1]
        if not client.popup and self.sidebar.has_keyboard():
            return self.sidebar
        if (session := client.popup or client.session) is None:
            return self._welcome
        pane = self.pane(session)
        return client.pane_views.get(session.id, pane if pane.modes else None)

    def render(self, size: tuple[int, ...], focus: bool = False) -> urwid.Canvas:
        with self.sidebar.items_held():
            return self._composed(*size)

    def _composed(self, width: int, height: int) -> urwid.Canvas:
        keyboard = self.keyboard_view()
        self.placed, self.typing_in = self._arranged(width, height), self._typist(keyboard)
        self._find_bare_panes()
        if self.typing_in:
            keyboard = self.pane(self.typing_in)
        return composed(self.placed, (width, height), keyboard, self._client.styles.dimmed)

    def stands_still(self, size: tuple[int, int]) -> bool:
        """Whether the same program has the keyboard as in the last frame, and nothing has moved."""
        typist = self._typist(self.keyboard_view())
        return bool(typist and typist is self.typing_in and self._arranged(*size) == self.placed)

    def pieces(self) -> Iterator[tuple[Rect, Sequence[Row], int]]:
        """All but the panes of a `tiled` frame, each with its rows and their first shown cell."""
        with self.sidebar.items_held():
            for view, rect in self.placed:
                if isinstance(view, Pane) or not isinstance(view, View):
                    continue
                x, y, width, height = rect
                rows = view.rows_of(width, height)
                if isinstance(view, Border):
                    yield Rect(x, y, width, 1), rows, 0
                    yield Rect(x, y + 1, 1, height - 2), rows[1:], 0
                    yield Rect(x + width - 1, y + 1, 1, height - 2), rows[1:], width - 1
                    yield Rect(x, y + height - 1, width, 1), rows[-1:], 0
                else:
                    yield rect, rows, 0

    @property
    def tiled(self) -> bool:
        """The last frame had only the panes in their borders, with the bars around them."""
        plain = (Pane, Border, TabBar, HintBar, Sidebar, Rail)
        return not self.covered and all(type(view) in plain for view, _ in self.placed)

    def _typist(self, keyboard: ScreenPart | None) -> Session | None:
        return None if keyboard else self._client.popup or self._client.session

    def _arranged(self, width: int, height: int) -> list[tuple[ScreenPart, Rect]]:
        client = self._client
        bars = 1 if height >= _LEAST_LINES_FOR_BARS else 0
        body = Rect(0, 0, width, height - bars)
        side = self.sidebar.size
        side.fit(width)
        beside = side.beside_panes
        client.viewpoint.area = area = Rect(beside, bars, width - beside, height - 2 * bars)
        placed: list[tuple[ScreenPart, Rect]] = [(self._tab_bar, Rect(beside, 0, area.width, bars))]
        placed += self._tiles(area) or [(self._welcome, area)]
        if client.in_sidebar:
            placed.append((self.sidebar, body._replace(width=side.opened)))
        elif beside:
            shown = self._rail if side.is_rail else self.sidebar
            placed.append((shown, body._replace(width=beside)))
        self.popup_parts = self._border_of(client.popup).arranged(body) if client.popup else []
        placed += self.popup_parts
        for view in client.views:
            rect = view.place(body)
            placed = [(view, rect)] if rect == body else [*placed, (view, rect)]
        placed.append((self._hint_bar, Rect(0, body.height, width, bars)))
        for note, lines in (
            (self._message_bar, self._message_bar.wrapped(width)),
            (self._prefix_keys, self._prefix_keys.wrapped(width, body.height)),
        ):
            if tall := min(len(lines), body.height):
                placed.append((note, Rect(0, body.height - tall, width, tall)))
        return [(view, rect) for view, rect in placed if rect.width > 0 and rect.height > 0]

    def _tiles(self, area: Rect) -> list[tuple[ScreenPart, Rect]]:
        client, deck = self._client, self._client.deck
        placed: list[tuple[ScreenPart, Rect]] = []
        shown = {
            deck.sessions.everywhere[key]: r
            for key, r in deck.tabs.shown(client.viewpoint, area).items()
        }
        self._panes = {session: self._parts(session) for session in shown}
        self.insides = {session: rect.inside() for session, rect in shown.items()}
        numbering = any(view.numbers_panes for view in client.views)
        for number, (session, rect) in enumerate(shown.items(), 1):
            border, pane = self._panes[session]
            border.focused = session is client.session and not client.in_sidebar
            border.number = str(number) if numbering else ""
            if rect.inside() != rect:
                placed.append((border, rect))
            placed.append((client.pane_views.get(session.id, pane), rect.inside()))
        return placed

    def _find_bare_panes(self) -> None:
        self.bare, self.covered = {}, set()
        for index, (view, rect) in enumerate(self.placed):
            if isinstance(view, Border):
                self.covered.add(view.session)
            elif isinstance(view, Pane):
                above = self.placed[index + 1 :]
                if any(over.dims_behind or _overlap(rect, area) for over, area in above):
                    self.covered.add(view.session)
                else:
                    self.bare[view.session] = (view, rect)
        if self.popup_parts and self._client.popup:
            self.covered.add(self._client.popup)
        self.covered -= self.bare.keys()

    def _hints(self) -> list[Hint]:
        keymap = self._client.keymap
        if self._client.after_prefix:
            return prefix_hints(keymap)
        if view := self.keyboard_view():
            hints, rest = view.hints(), view.help_hint()
            if rest and rest[0] not in dict(hints):
                hints.insert(len(hints) - 1, rest)
            return hints
        words = {one.action: one.hint for one in keymap.modes["deck"].bindings if one.keys}
        everyday = [(key_of(keymap, "deck", a), words[a]) for a in _EVERYDAY_ACTIONS if a in words]
        return [(spelled(keymap.prefixes[0]), ""), *everyday]


def _overlap(one: Rect, other: Rect) -> bool:
    return (
        one.x < other.x + other.width
        and other.x < one.x + one.width
        and one.y < other.y + other.height
        and other.y < one.y + one.height
    )
