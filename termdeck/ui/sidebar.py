"""The panels at the left, with one selection that moves through all of them."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.panel import Item, Panel
from termdeck.ui.screen_part import Handler
from termdeck.ui.settle_guard import SettleGuard
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, fit, layered, spread, wrap
from termdeck.ui.view import View
from termdeck.ui.widgets.scrolling import list_step, wheel_step

_MARGIN = 2
_PAGE = 8


@dataclass(frozen=True)
class _ClickTarget:
    """What a click on one line of the sidebar means."""

    panel: Panel
    item: Item
    buttons: Sequence[tuple[int, str]] = ()
    """The column at which each button ends, and its action."""


def shares(wants: Sequence[int], first: Sequence[bool], room: int) -> list[int]:
    """Deal out `room` lines in turn. Those that come `first` get three for the others' one."""
    given = [0] * len(wants)
    while room > 0 and given != list(wants):
        for index, want in enumerate(wants):
            more = min(3 if first[index] else 1, want - given[index], room)
            given[index] += more
            room -= more
    return given


class Sidebar(View):
    def __init__(self, client: Client, features: Sequence[Feature]) -> None:
        super().__init__(client)
        made = (make(client) for feature in features for make in feature.panels)
        self._panels = sorted(made, key=lambda panel: panel.order)
        self._width = 30
        self._selected: tuple[Panel, str] | None = None
        self._first: dict[Panel, int] = {}
        """The index of each panel's first shown item."""
        self._targets: dict[int, _ClickTarget] = {}
        self._targets_since: dict[int, float] = {}
        self._whole: set[tuple[Panel, str]] = set()
        """The items that the last frame showed with all their lines."""
        self._settle_guard = SettleGuard(client)
        self._was_urgent = False
        self._followed: dict[Panel, str] = {}
        """Each panel's current item, when it was last scrolled to."""
        self._held: dict[int, dict[Panel, Sequence[Item]]] | None = None
        """The panels' items by width, within `items_held`."""

    def _items(self) -> dict[Panel, Sequence[Item]]:
        held, width = {} if self._held is None else self._held, self._width - _MARGIN - 1
        if width not in held:
            held[width] = {panel: panel.items(width) for panel in self._panels}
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
        found = next((e for e in entries if (e[0], e[1].key) == self._selected), None)
        if found is None:
            found = max(entries, key=lambda e: (e[1].urgent, e[1].current), default=None)
            # If a request vanished unanswered, stay here, or a key for it would reach a pane.
            gone = self._selected if self._was_urgent else None
            if gone and gone[0].dealt_with(gone[1]) and not (found and found[1].urgent):
                self.client.in_sidebar = False  # Nothing waits any more: back to the pane.
                self.client.redraw()
                return self._selection()
            if self._selected:
                self._settle_guard.note_change()
        self._selected = found and (found[0], found[1].key)
        self._was_urgent = bool(found and found[1].urgent)
        return found

    def has_keyboard(self) -> bool:
        self._selection()
        return self.client.in_sidebar

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        self._width = width
        self._selection()
        shown = {panel: items for panel, items in self._items().items() if items or panel.empty}
        inner = width - _MARGIN - 1
        notes = {panel: list(wrap([("muted", panel.empty)], inner)) for panel in shown}
        wants = [sum(map(_height, items)) or len(notes[panel]) for panel, items in shown.items()]
        first = [self._comes_first(panel, items) for panel, items in shown.items()]
        gap = 1 if height >= 28 or sum(wants) + 2 * len(wants) < height else 0
        given = shares(wants, first, height - 1 - (1 + gap) * len(wants))
        lines: list[Line] = [[("heading", " termdeck")]]
        before, self._targets, self._whole = self._targets, {}, set()
        for (panel, items), room in zip(shown.items(), given, strict=True):
            lines += [[]] * gap
            start = self._scrolled(panel, items, room)
            body = self._body(panel, items[start:], room, len(lines) + 1)
            hidden = len(items) - len(
                {s.item.key for s in self._targets.values() if s.panel is panel}
            )
            remark = panel.remark() or ([("muted", f"+{hidden}")] if hidden else [])
            focused = self._selected and self._selected[0] is panel
            title = [("heading" if focused else "muted strong", f" {panel.title.upper()}")]
            lines.append(spread(title, [*remark, ("text", " ")], width))
            note = [[("text", " " * _MARGIN), *line] for line in notes[panel][:room]]
            lines += body if items else note
        for y, target in self._targets.items():
            if y not in before or before[y].item.key != target.item.key:
                self._targets_since[y] = time.monotonic()
        return lines

    def _comes_first(self, panel: Panel, items: Sequence[Item]) -> bool:
        selected = self._selected is not None and self._selected[0] is panel
        return selected or any(item.urgent or item.current for item in items)

    def _scrolled(self, panel: Panel, items: Sequence[Item], room: int) -> int:
        """The first item to show. The selection is kept in sight, and so is a new current item."""
        start = min(self._first.get(panel, 0), _first_fitting(items, len(items), room))
        current = next((item.key for item in items if item.current), "")
        wanted = self._selected[1] if self._selected and self._selected[0] is panel else ""
        if room and self._followed.get(panel) != current:
            self._followed[panel], wanted = current, wanted or current
        for index, item in enumerate(items if wanted else ()):
            if item.key == wanted:
                start = min(index, max(start, _first_fitting(items, index + 1, room)))
        self._first[panel] = start
        return start

    def _body(self, panel: Panel, items: Sequence[Item], room: int, top: int) -> list[Line]:
        body: list[Line] = []
        for item in items:
            if len(body) >= room:
                break
            selected = (panel, item.key) == self._selected
            mark = ("accent", " ▌" if selected or (item.current and not self._selected) else "  ")
            drawn = [(line, _ClickTarget(panel, item)) for line in item.lines]
            if item.buttons:
                drawn.append(self._buttons(panel, item, selected))
            if len(item.lines) <= room - len(body):
                self._whole.add((panel, item.key))
            for line, target in drawn[: room - len(body)]:
                self._targets[top + len(body)] = target
                line = fit(line, self._width - _MARGIN - 1)
                lit = selected and target is drawn[0][1]
                body.append([mark, *(layered(line, "selected") if lit else line)])
        return body + [[]] * (room - len(body))

    def _buttons(self, panel: Panel, item: Item, selected: bool) -> tuple[Line, _ClickTarget]:
        line: Line = [("text", " ")]
        ends = []
        for action, word in item.buttons:
            key = key_of(self.client.keymap, panel.mode, action) if selected else ""
            line += (
                [("key", f" {key}"), ("text", f" {word}")]
                if key
                else [("text", " "), ("link", word)]
            )
            ends.append((_MARGIN + spans.width(line), action))
        return line, _ClickTarget(panel, item, ends)

    # --- Input ---

    @property
    def modes(self) -> tuple[str, ...]:  # type: ignore[override]
        return (*([self._selected[0].mode] if self._selected else []), "sidebar", "list")

    def press(self, key: Key) -> None:
        with self.items_held():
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
        hints, selection = super().hints(), self._selection()
        if selection is None:
            return hints
        panel, item = selection
        details = item.actions.get("details")
        names = (name for name, act in item.actions.items() if act is details and name != "details")
        idle = {key_of(self.client.keymap, panel.mode, name) for name in names}
        words = {key_of(self.client.keymap, panel.mode, name): word for name, word in item.buttons}
        return [(key, words.get(key, word)) for key, word in hints if key not in idle]

    def _move(self, step: int) -> None:
        keys = [(panel, item.key) for panel, item in self._entries()]
        if self._selected in keys:
            self._selected = keys[min(max(0, keys.index(self._selected) + step), len(keys) - 1)]

    def _move_panel(self, step: int) -> None:
        firsts = list(
            {panel: (panel, item.key) for panel, item in reversed(self._entries())}.values()
        )
        for index, (panel, _) in enumerate(firsts):
            if self._selected and panel is self._selected[0]:
                self._selected = firsts[(index - step) % len(firsts)]
                return

    def on_next_panel(self) -> None:
        self._move_panel(1)

    def on_previous_panel(self) -> None:
        self._move_panel(-1)

    def on_back(self) -> None:
        self.client.in_sidebar = False

    def mouse(self, event: Mouse) -> None:
        target = self._targets.get(event.y)
        if target is None:
            return
        if step := wheel_step(event):
            self._first[target.panel] = max(0, self._first[target.panel] + step)
        elif event.action == "press" and event.button == 1:
            action = next((action for end, action in target.buttons if event.x < end), "open")
            if action == "open":
                target.item.actions[action]()
            else:
                self._settle_guard.run_if_settled(
                    target.item.actions[action], self._targets_since[event.y]
                )


def _first_fitting(items: Sequence[Item], end: int, room: int) -> int:
    """The earliest start from which the items before `end` fit in `room` lines."""
    while end and (room := room - _height(items[end - 1])) >= 0:
        end -= 1
    return end


def _height(item: Item) -> int:
    return len(item.lines) + (1 if item.buttons else 0)
