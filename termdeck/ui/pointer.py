"""Send the mouse where it belongs: to a border, a view, a selection or a program."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from termdeck.deck import tiling
from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab
from termdeck.deck.tiling import Divider, Rect
from termdeck.terminal.events import Mouse
from termdeck.terminal.keyboard import encode_input
from termdeck.ui.client import Client
from termdeck.ui.pane import Border, Pane
from termdeck.ui.root import Root
from termdeck.ui.screen_part import ScreenPart
from termdeck.ui.widgets.steps import wheel_step

_DOUBLE_CLICK_SECONDS = 0.4
_RIGHT_BUTTON = 3
Target = Callable[[Mouse], object]


class Pointer:
    def __init__(self, client: Client, root: Root) -> None:
        self._client, self._root = client, root
        self._held: Target | None = None
        """What a button was pressed on. It gets the mouse until that button is released."""
        self._last_press: tuple[Mouse, float] | None = None
        self._clicks = 0
        """Which of several quick presses in one place the present event is, or 0."""
        self._presses = 0
        self._click: asyncio.TimerHandle | None = None
        """A click in a pane, which waits to see whether it is half of a double click."""

    def forget_click(self) -> None:
        if self._click:
            self._click.cancel()
            self._click = None

    def handle(self, event: Mouse) -> None:
        if event.action in ("press", "scroll"):
            self.forget_click()
        if event.action == "press":
            self._presses = self._presses + 1 if self._repeats_press(event) else 1
        self._clicks = self._presses if event.action == "press" else 0
        dragging = event.action in ("drag", "release")
        target = self._held if dragging else self._target(event)
        if event.action in ("press", "release"):
            self._held = None if dragging else target
        if target:
            target(event)

    def _repeats_press(self, event: Mouse) -> bool:
        last, now = self._last_press, time.monotonic()
        self._last_press = (event, now)
        if last is None or event.button != 1:
            return False
        return last[0] == event and now - last[1] < _DOUBLE_CLICK_SECONDS

    def _target(self, event: Mouse) -> Target | None:
        client = self._client
        placed = [(v, r) for v, r in self._root.placed if not client.views or v is client.views[-1]]
        if client.popup and not client.views:
            return self._in_popup(event)
        if placed and placed[-1][0].follows_mouse:
            return partial(self._in_view, *placed[-1])
        under = [(view, rect) for view, rect in placed if rect.holds(event.x, event.y)]
        if not under:
            return None
        view, rect = under[-1]
        inside = (s for s, area in self._root.insides.items() if area == rect and not client.views)
        session = view.session if isinstance(view, Border) else next(inside, None)
        if _asks_for_menu(event) and self._open_menu(view, rect, session, event):
            return self._in_menu
        if drag_edge := self._sidebar_drag(view, event):
            return drag_edge
        if isinstance(view, Border) and (drag := self._divider_drag(event)):
            return partial(drag, view.session)
        if (
            session
            and event.action == "press"
            and (session is not client.session or client.in_sidebar)
        ):
            self._focus(session)
        return self._inside(view, rect, event)

    def _inside(self, view: ScreenPart, rect: Rect, event: Mouse) -> Target:
        if isinstance(view, Pane):
            # The wheel turns faster than frames are drawn, so this view may not be placed yet.
            view = self._client.pane_views.get(view.session.id, view)
        if isinstance(view, Pane):
            return partial(self._in_pane, view, rect, event)
        return partial(self._in_view, view, rect)

    def _in_popup(self, event: Mouse) -> Target | None:
        """A click beside a popup does nothing, so that a slip hides no work."""
        for view, rect in self._root.popup_parts[1:]:
            if rect.holds(event.x, event.y):
                return self._inside(view, rect, event)
        return None

    def _open_menu(self, view: ScreenPart, rect: Rect, pane: Session | None, event: Mouse) -> bool:
        from termdeck.ui.menus import open_menu

        if (
            isinstance(view, Pane)
            and view.session.terminal.screen.mouse_tracking
            and self._reaches_program(view, event)
        ):
            return False
        if subject := pane or view.pointed_at(_within(rect, event)):
            open_menu(self._client, subject, (event.x, event.y), in_pane=pane is not None)
        return subject is not None

    def _in_menu(self, event: Mouse) -> None:
        """The button that opened the menu can be dragged to an item, and let go there."""
        for view, rect in self._root.placed:
            if view.follows_mouse and event.action != "press":
                self._in_view(view, rect, event)

    def _reaches_program(self, pane: Pane, event: Mouse) -> bool:
        refused = pane.modes or pane.narrowed or pane.session.asleep
        return not (refused or self._client.context.read_only or "shift" in event.modifiers)

    def _focus(self, session: Session) -> None:
        self._client.in_sidebar = False
        self._client.deck.tabs.focus(self._client.viewpoint, session.id)

    def _in_view(self, view: ScreenPart, rect: Rect, event: Mouse) -> None:
        if event.action != "move" or view.follows_mouse:
            view.mouse(_within(rect, event))
            if self._clicks == 2:
                view.double_click(_within(rect, event))
            elif self._clicks > 2:
                view.triple_click(_within(rect, event))
            self._client.redraw()

    def _in_pane(self, pane: Pane, rect: Rect, first: Mouse, event: Mouse) -> None:
        client, session = self._client, pane.session
        screen = session.terminal.screen
        scrolls = wheel_step(event) < 0
        # An agent that does not track the mouse would get arrows, and recall its old prompts.
        ours = wheel_step(event) and session.past_is_transcript and not screen.mouse_tracking
        if self._reaches_program(pane, first) and not ours:
            x = min(max(0, event.x - rect.x), screen.columns - 1)
            y = min(max(0, event.y - rect.y + pane.top), screen.lines - 1)
            data = encode_input(replace(event, x=x, y=y), screen)
            client.deck.sessions.tell(session, data)
            if data or screen.mouse_tracking:
                return
        if event.action == "release" and first.button == 1 and _is_click(first, event):
            self._await_second_click(session, event.x - rect.x, event.y - rect.y + pane.top)
        if scrolls or self._clicks > 1 or (event.action == "drag" and first.button == 1):
            from termdeck.ui.views.scrollback import Scrollback
            from termdeck.ui.views.scrolling_back import past_of

            make = past_of if scrolls else Scrollback
            view = make(client, session, (rect.width, rect.height), by_mouse=True)
            client.open_in_pane(session, view)
            if not scrolls:
                self._held = partial(self._in_view, view, rect)
                self._held(first)
            self._in_view(view, rect, event)

    def _await_second_click(self, session: Session, x: int, y: int) -> None:
        def line() -> list[str]:
            return [row.text for row in session.terminal.rows()[y : y + 1]]

        def clicked_once() -> None:
            from termdeck.ui.views.files.references import click_in_pane

            if line() == aimed_at:
                click_in_pane(self._client, session, x, y)

        aimed_at = line()
        self._click = asyncio.get_running_loop().call_later(_DOUBLE_CLICK_SECONDS, clicked_once)

    def _sidebar_drag(self, view: ScreenPart, event: Mouse) -> Target | None:
        """The sidebar is dragged by its last column, or by the border of a pane beside that."""
        client, size = self._client, self._root.sidebar.size
        width = size.beside_panes
        on_edge = event.x == (width if isinstance(view, Border) else width - 1)
        covered = client.views or (client.in_sidebar and size.opened != width)
        if not (width and on_edge and event.action == "press" and event.button == 1) or covered:
            return None
        if isinstance(view, Border):
            self._focus(view.session)
        return partial(size.drag, event, width)

    def _divider_drag(self, event: Mouse) -> Callable[[Session, Mouse], None] | None:
        client, viewpoint = self._client, self._client.viewpoint
        tab = client.deck.tabs.current(viewpoint)
        alone = viewpoint.zoomed or viewpoint.one_at_a_time
        if not tab or not viewpoint.area or alone or client.context.read_only:
            return None
        tree = client.deck.tabs.tree(viewpoint, tab)
        divider = tiling.divider_at(tree, viewpoint.area, event.x, event.y)
        return divider and partial(self._drag_divider, tab, divider, event)

    def _drag_divider(
        self, tab: Tab, divider: Divider, first: Mouse, session: Session, event: Mouse
    ) -> None:
        moved = event.x - first.x if divider.split.side == "right" else event.y - first.y
        if event.action == "drag":
            tree = self._client.deck.tabs.tree(self._client.viewpoint, tab)
            resized = tiling.move_divider(tree, divider, divider.position + moved)
            tab.root = tiling.with_ratios(tab.root, resized)
            self._client.deck.tabs.changed()
        elif event.action == "release" and _is_click(first, event):
            self._focus(session)


def _asks_for_menu(event: Mouse) -> bool:
    return event.action == "press" and event.button == _RIGHT_BUTTON


def _is_click(press: Mouse, release: Mouse) -> bool:
    return (press.x, press.y) == (release.x, release.y)


def _within(rect: Rect, event: Mouse) -> Mouse:
    return replace(event, x=event.x - rect.x, y=event.y - rect.y)
