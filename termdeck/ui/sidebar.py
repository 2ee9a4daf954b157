"""The panels at the left, with one selection that moves through all of them."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from termdeck.config.sections.sidebar import SidebarSettings
from termdeck.core.dataclass import dataclass
from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.panel import Item, Panel, Rank
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_spans import joined
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.sidebar_rows import RowShares, Selection
from termdeck.ui.sidebar_width import SidebarWidth
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, layered, spread
from termdeck.ui.view import View
from termdeck.ui.widgets.steps import list_step, wheel_step

_MARGIN = 2
_PAGE = 8


@dataclass(frozen=True)
class _ClickTarget:
    """What a click on one line of the sidebar means."""

    panel: Panel
    item: Item
    buttons: Sequence[tuple[range, str]] = ()
    """The columns of each button, and its action."""

    @property
    def meaning(self) -> tuple[str, bool]:
        return self.item.key, bool(self.buttons)


class Sidebar(View):
    def __init__(self, client: Client, features: Sequence[Feature]) -> None:
        super().__init__(client)
        made = (make(client) for feature in features for make in feature.panels)
        self._by_name = {panel.title.lower(): panel for panel in made}
        self.size = SidebarWidth(client)
        client.toggle_rail = self.size.toggle_rail
        self._width = 30
        self._selected: tuple[Panel, str] | None = None
        self._keys: list[tuple[Panel, str]] = []
        """All that could be selected when the selection was last looked for."""
        self._first: dict[Panel, int] = {}
        """The index of each panel's first shown item."""
        self._targets: dict[int, _ClickTarget] = {}
        self._targets_since: dict[int, float] = {}
        """Since when each line has meant what it does. A click on a new button is refused."""
        self._titles: dict[int, Panel] = {}
        self._whole: set[tuple[Panel, str]] = set()
        """The items that the last frame showed with all their lines."""
        self._folded: set[Panel] = set()
        self._opened: list[Panel] = []
        """The panels that the user has unfolded, the latest first."""
        self._settle_guard = SettleGuard(client)
        self._was_urgent = False
        self._followed: dict[Panel, str] = {}
        """Each panel's current item, when it was last scrolled to."""
        self._held: dict[int, dict[Panel, Sequence[Item]]] | None = None
        """The panels' items by width, within `items_held`."""

    def _items(self) -> dict[Panel, Sequence[Item]]:
        held, width = {} if self._held is None else self._held, self._width - _MARGIN - 1
        if width not in held:
            names = self.client.deck.settings[SidebarSettings].panels
            held[width] = {self._by_name[one]: self._by_name[one].items(width) for one in names}
        return held[width]

    @contextmanager
    def items_held(self) -> Iterator[None]:
        """Ask the panels at most once for all that is done meanwhile."""
        before, self._held = self._held, {} if self._held is None else self._held
        try:
            yield
        finally:
            self._held = before

    def _entries(self) -> list[tuple[Panel, Item]]:
        return [(panel, item) for panel, items in self._items().items() for item in items]

    def _selection(self) -> tuple[Panel, Item] | None:
        """The selected item. When there is none, or it has gone, the selection moves."""
        if not self.client.in_sidebar:
            self._selected, self._was_urgent = None, False
            return None
        entries = self._entries()
        self._keys = [(panel, item.key) for panel, item in entries]
        found = next((e for e in entries if (e[0], e[1].key) == self._selected), None)
        if found is None:
            found = max(entries, key=lambda e: (_asks(e), e[1].current), default=None)
            # If a request vanished unanswered, stay here, or a key for it would reach a pane.
            gone = self._selected if self._was_urgent else None
            if gone and gone[0].dealt_with(gone[1]) and not _asks(found):
                self.client.in_sidebar = False  # Nothing waits any more: back to the pane.
                self.client.redraw()
                return self._selection()
            if self._selected:
                self._settle_guard.note_change()
        self._selected = found and (found[0], found[1].key)
        self._was_urgent = _asks(found)
        return found

    def has_keyboard(self) -> bool:
        """Asked several times for each key, so it lists the items only if it may have to leave."""
        selected = self._selected
        # Out of sight it is never drawn, so this is where it forgets its selection.
        if not (selected and self.client.in_sidebar) or selected[0].dealt_with(selected[1]):
            self._selection()
        return self.client.in_sidebar

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        has_edge = self.size.needs_edge(width)
        self._width = width - 1 if has_edge else width
        selection = self._selection()
        shown = {panel: items for panel, items in self._items().items() if items or panel.empty}
        room = height - 1 - len(shown)
        share = partial(
            RowShares, shown, selected=selection, folded=self._folded, opened=self._opened
        )
        # A blank line above each title is the first thing to go.
        gap, shares = 1, share(room - len(shown))
        if shares.is_short or room < 2 * len(shown):
            gap, shares = 0, share(room)
        lines: list[Line] = [[("heading", " termdeck")]]
        before, self._targets, self._titles, self._whole = self._targets, {}, {}, set()
        spare = shares.left
        for panel, items in shown.items():
            lines += [[]] * gap
            self._titles[len(lines)] = panel
            start = self._scrolled(panel, items, shares)
            body = self._body(panel, items[start:], shares, len(lines) + 1)
            if not items and spare:
                body, spare = [clip([("muted", " " * _MARGIN + panel.empty)], width - 1)], spare - 1
            lines += [self._title(panel, items), *body]
        for y, target in self._targets.items():
            if y not in before or before[y].meaning != target.meaning:
                self._targets_since[y] = time.monotonic()
        if not has_edge:
            return lines
        lines += [[]] * (height - len(lines))
        return [[*fit(line, width - 1), ("border", "│")] for line in lines]

    def _title(self, panel: Panel, items: Sequence[Item]) -> Line:
        drawn = {target.item.key for target in self._targets.values() if target.panel is panel}
        counted = (one for one in items if one.rank is not Rank.HISTORY and not one.is_heading)
        hidden = sum(one.key not in drawn for one in counted)
        mark = "▸" if items and not drawn else f"{hidden} more" if hidden else ""
        right = joined(panel.remark(), [("muted", mark)] if mark else [], joint="  ")
        focused = self._selected and self._selected[0] is panel
        title = [("heading" if focused else "muted strong", f" {panel.title.upper()}")]
        return spread(title, right, self._width - 1)

    def _scrolled(self, panel: Panel, items: Sequence[Item], shares: RowShares) -> int:
        """The first item to show. The selection is kept in sight, and so is a new current item."""
        room, heights = shares.rows[panel], [shares.height(panel, item) for item in items]
        start = min(self._first.get(panel, 0), _first_fitting(heights, room))
        current = next((item.key for item in items if item.current), "")
        wanted = self._selected[1] if self._selected and self._selected[0] is panel else ""
        if not wanted and (requests := sum(item.rank is Rank.REQUEST for item in items)):
            start = min(start, _first_fitting(heights[:requests], room))
        if room and self._followed.get(panel) != current:
            self._followed[panel], wanted = current, wanted or current
        for index, item in enumerate(items if wanted else ()):
            if item.key == wanted:
                start = min(index, max(start, _first_fitting(heights[: index + 1], room)))
        self._first[panel] = start
        return start

    def _body(self, panel: Panel, items: Sequence[Item], shares: RowShares, top: int) -> list[Line]:
        body: list[Line] = []
        room = shares.rows[panel]
        for item in items:
            if len(body) >= room:
                break
            selected = (panel, item.key) == self._selected
            mark = ("accent", " ▌" if selected or (item.current and not self._selected) else "  ")
            if (panel, item.key) in shares.whole and item.height <= room - len(body):
                self._whole.add((panel, item.key))
                drawn = [(line, _ClickTarget(panel, item)) for line in item.lines]
                drawn += [self._buttons(panel, item, selected)] if item.buttons else []
            else:
                drawn = [(item.brief or item.lines[0], _ClickTarget(panel, item))]
            for line, target in drawn:
                self._targets[top + len(body)] = target
                line = fit(line, self._width - _MARGIN - 1)
                lit = selected and target is drawn[0][1]
                body.append([mark, *(layered(line, "selected") if lit else line)])
        return body + [[]] * (room - len(body))

    def _buttons(self, panel: Panel, item: Item, selected: bool) -> tuple[Line, _ClickTarget]:
        line: Line = [("text", " ")]
        places = []
        for action, word in item.buttons:
            key = key_of(self.client.keymap, panel.mode, action) if selected else ""
            start = _MARGIN + spans.width(line) + 1
            line += (
                [("key", f" {key}"), ("text", f" {word}")]
                if key
                else [("text", " "), ("link", word)]
            )
            places.append((range(start, _MARGIN + spans.width(line)), action))
        return line, _ClickTarget(panel, item, places)

    # --- Input ---

    @property
    def modes(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*([self._selected[0].mode] if self._selected else []), "sidebar", "list")

    def press(self, key: Key) -> None:
        found = (self.client.keymap.action(mode, key.name) for mode in self.modes)
        action = next(filter(None, found), "")
        if self._selected and action in ("up", "down"):  # The next frame lists the items anew.
            self._move(1 if action == "down" else -1)
            return
        with self.items_held():
            self._selection()  # The key is looked up in the selected panel's mode.
            super().press(key)

    def handler(self, action: str) -> Handler | None:
        selection = self._selection()
        if selection and (act := selection[1].actions.get(action)):
            panel, item = selection
            if action != "open" and (panel, item.key) not in self._whole:
                act = item.actions.get("details", act)
            return partial(self._settle_guard.run_if_settled, act)
        step = list_step(action, _PAGE, sys.maxsize)
        return partial(self._move, step) if step else super().handler(action)

    def hints(self) -> list[Hint]:
        """Leave out keys that would only open the details, and use the buttons' own words."""
        selection, hints = self._selection(), super().hints()
        if selection is None:
            return hints
        panel, item = selection
        details = item.actions.get("details")
        names = (name for name, act in item.actions.items() if act is details and name != "details")
        idle = {key_of(self.client.keymap, panel.mode, name) for name in names}
        words = {key_of(self.client.keymap, panel.mode, name): word for name, word in item.buttons}
        own = [(key, words.get(key, word)) for key, word in hints if key not in idle]
        return [*item.hints, *own]

    def _move(self, step: int) -> None:
        if self._selected in (keys := self._keys):
            self._selected = keys[min(max(0, keys.index(self._selected) + step), len(keys) - 1)]

    def _move_panel(self, step: int) -> None:
        """Select in another panel: its current item if it has one, and otherwise its first."""
        listed = {panel: items for panel, items in self._items().items() if items}
        if self._selected and self._selected[0] in listed:
            panels = list(listed)
            panel = panels[(panels.index(self._selected[0]) + step) % len(panels)]
            item = max(listed[panel], key=lambda one: (one.current, not one.is_heading))
            self._selected = panel, item.key

    def on_next_panel(self) -> None:
        self._move_panel(1)

    def on_previous_panel(self) -> None:
        self._move_panel(-1)

    def on_fold(self) -> None:
        """A folded panel still opens while the selection is in it, so the selection moves on."""
        if self._selected:
            panel = self._selected[0]
            self._set_folded(panel, panel not in self._folded)
            if panel in self._folded:
                self._move_panel(1)

    def _set_folded(self, panel: Panel, folded: bool) -> None:
        self._folded = self._folded | {panel} if folded else self._folded - {panel}
        others = [one for one in self._opened if one is not panel]
        self._opened = others if folded else [panel, *others]

    def on_narrower(self) -> None:
        self.size.step(-1)

    def on_wider(self) -> None:
        self.size.step(1)

    def on_back(self) -> None:
        self.client.in_sidebar = False

    def pointed_at(self, event: Mouse) -> Session | None:
        target = self._targets.get(event.y)
        return self.client.deck.sessions.everywhere.get(target.item.session) if target else None

    def mouse(self, event: Mouse) -> None:
        clicked = event.action == "press" and event.button == 1
        if clicked and (panel := self._titles.get(event.y)):
            is_open = any(target.panel is panel for target in self._targets.values())
            self._set_folded(panel, is_open and panel not in self._folded)
            self.client.redraw()
        elif (target := self._targets.get(event.y)) is None:
            return
        elif step := wheel_step(event):
            self._first[target.panel] = max(0, self._first[target.panel] + step)
        elif clicked:
            action = next((one for place, one in target.buttons if event.x in place), "open")
            if action == "open":
                target.item.actions[action]()
            else:
                self._settle_guard.run_if_settled(
                    target.item.actions[action], self._targets_since[event.y]
                )


def _asks(entry: Selection | None) -> bool:
    return entry is not None and entry[1].rank is Rank.REQUEST


def _first_fitting(heights: Sequence[int], room: int) -> int:
    """The earliest start from which these items fit in `room` lines."""
    start = len(heights)
    while start and (room := room - heights[start - 1]) >= 0:
        start -= 1
    return start
