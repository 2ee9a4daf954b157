"""The overview itself: where its parts go, and its keys."""

from enum import Enum
from functools import partial

from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, layered
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.overview import actions
from termdeck.ui.views.overview.answering import ShownRequest
from termdeck.ui.views.overview.columns import SORTED_BY, AgentRow
from termdeck.ui.views.overview.comparison import ComparisonView
from termdeck.ui.views.overview.details import AgentDetails
from termdeck.ui.views.overview.roster import OverviewPlace, Roster
from termdeck.ui.views.overview.table import NARROW, AgentTable, bracket
from termdeck.ui.views.overview.title import empty_notice, overview_title
from termdeck.ui.visits.visit import where_it_runs
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.list_view import ListView

_MODES = ("overview", "signals", "preview", "list")
_HEADING_LINES = 3
_LEAST_TO_SPLIT = 10
_WHOLE_TABLE, _AIRY_TABLE, _STACKED_TABLE = 132, 122, 92
"""About the widths at which the table's three forms have room for every column."""
_LEAST_BESIDE = 60
_CLOCK_SECONDS = 20


class Showing(Enum):
    BOTH = 0
    DETAILS = 1
    TABLE = 2


class Overview(ListView):
    modes: tuple[str, ...] = _MODES
    wheel_items = 1

    def __init__(self, client: Client, place: OverviewPlace) -> None:
        super().__init__(client)
        self._table, self._request = AgentTable(), ShownRequest(client)
        self._roster = Roster(client.deck, place, self._request.selection_lost)
        self._details = AgentDetails(self, self._roster, self._request)
        self._showing = Showing.BOTH
        self._query = Field(place.query, "words, or !word", changed=self._filter)
        self._table_width = self._table_top = self._table_room = self._height = 0
        self._table.measure(self._roster.all)

    def show(self, session: Session) -> None:
        self._query.set_text("")
        self._roster.place.selected = session

    # --- Layout ---

    def list_width(self, width: int) -> int:
        if width < _WHOLE_TABLE + _LEAST_BESIDE:
            return min(_STACKED_TABLE, width * 3 // 5)
        has_spare_lines = 2 * len(self._roster.all) <= self._height - _HEADING_LINES
        return max(_AIRY_TABLE if has_spare_lines else _WHOLE_TABLE, width * 3 // 5)

    def list_height(self, height: int) -> int:
        return min(self.item_count() * self._table.row_height, height // 2)

    def compose(self, width: int, height: int) -> urwid.Widget:
        self._roster.refresh()
        self.client.tick(_CLOCK_SECONDS)
        showing, self.cursor, self._height = self._showing, None, height
        if not self._roster.rows or (showing is Showing.BOTH and height <= _LEAST_TO_SPLIT):
            showing = Showing.TABLE
        is_above = showing is Showing.BOTH and width < self.side_by_side_from
        is_beside = showing is Showing.BOTH and not is_above
        room = height - _HEADING_LINES
        self._lay_out(
            self.list_width(width) if is_beside else width, room // 2 if is_above else room
        )
        self._details.is_alone = showing is Showing.DETAILS
        self._details.names_keys = width < NARROW and not self.takes_text
        self.preview = None if showing is Showing.TABLE else self._details
        if showing is Showing.DETAILS:
            self._table_width = 0
            title = partial(self._title_bar, self._details)
            widget = self._titled(self._details, title, width, height)
        else:
            widget = super().compose(width, height)
        if self.client.views[-1:] == [self]:  # Nobody reads what lies behind a dialog.
            self._details.note_what_is_read(is_shown=self.preview is not None)
        return widget

    def _lay_out(self, width: int, lines: int) -> None:
        rows, at = self._roster.rows, self._roster.index
        self._table_width, self._table_room = width, lines
        self._table.measure(rows[max(0, at - lines) : at + lines])
        self._table.lay_out(width, lines, len(rows))
        self.listbox.item_height, self.listbox.selected = self._table.row_height, at

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        place, typing = self._roster.place, self._query if self.takes_text else None
        scrolls = self.item_count() * self._table.row_height > self._table_room
        title, self.cursor = overview_title(self._roster, typing, scrolls, width)
        names = self._table.heading(place.sorted_by, "↑" if place.reversed else "↓")
        lines = [title, *names] if self._roster.rows else [title]
        self._table_top = len(lines)
        return lines

    def notice(self, width: int) -> list[Line]:
        return [] if self._roster.rows else empty_notice(self.client.keymap, self._roster, width)

    def item_count(self) -> int:
        return len(self._roster.rows)

    def item_lines(self, index: int, width: int) -> list[Line]:
        rows, is_selected = self._roster.rows, index == self._roster.index
        is_marked = rows[index].session in self._roster.marked
        bar = ("accent", "▌" if is_selected else " ")
        first, second = bracket(rows, index, self._table.row_height)
        mark = ("key", "•" if is_marked else first)
        lines = self._table.lines(rows[index], [[bar, mark], [bar, ("key", second)]])
        lines = [layered(line, "heading") for line in lines] if is_marked else lines
        return [layered(line, "selected") for line in lines] if is_selected else lines

    # --- Keys ---

    def hints(self) -> list[Hint]:
        if self.takes_text:
            return [("↑↓", "select"), *super().hints()]
        row = self._roster.selected
        answers = dict(self._request.hints(row.request) if row and row.request else ())
        if row:
            answers[key_of(self.client.keymap, "signals", "open")] = "pane"
        taken = {*answers}
        if not (row and row.session.facts.worktree):
            taken.add(key_of(self.client.keymap, "overview", "land"))
        hints = [*answers.items(), *(one for one in super().hints() if one[0] not in taken)]
        return [one for one in hints if one[0]]

    def press(self, key: Key) -> None:
        if (row := self._roster.selected) and not self.client.deck.tabs.holding(row.session.id):
            self._roster.refresh()
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        if self.takes_text:
            steps = {"next": 1, "previous": -1}
            return partial(self.move, steps[action]) if action in steps else super().handler(action)
        if (row := self._roster.selected) is None:
            return None if action in ("mark", "sort", "layout") else super().handler(action)
        if row.request and (answer := self._request.handler(row.request, action)):
            return answer if self.preview is not None else self._show_request
        if act := self._for_sessions(row).get(action):
            return partial(self._request.guard.run_if_settled, act)
        if action == "next-waiting" and (index := self._roster.next_wanting()) is not None:
            return partial(self._roster.select, index)
        return super().handler(action)

    def _for_sessions(self, row: AgentRow) -> dict[str, Handler]:
        found = actions.for_session(self.client, row.session, self._roster.targets)
        found["open"] = partial(self._visit, row.session)
        if row.candidate:
            here = partial(self._compare, row.candidate.comparison, row.session)
            found["compare"] = where_it_runs(self.client, row.session, "compare", here)
        return found

    def _visit(self, session: Session) -> None:
        self._roster.place.visited = session
        self.client.show_session(session.id)

    def _compare(self, name: str, session: Session) -> None:
        self.client.open(ComparisonView(self.client, name, session))

    def _show_request(self) -> None:
        is_too_low = self._showing is Showing.BOTH
        self._showing = Showing.DETAILS if is_too_low else Showing.BOTH
        self.client.say("here is its request; read it, and then answer")

    def move(self, step: int) -> None:
        self._roster.select(self._roster.index + step)

    def clicked(self, index: int) -> None:
        self._roster.select(index)

    def on_mark(self) -> None:
        self._roster.toggle_mark()
        self.move(1)

    def on_mark_all(self) -> None:
        self._roster.toggle_all_marks()

    def on_sort(self) -> None:
        following = SORTED_BY.index(self._roster.place.sorted_by) + 1
        self._roster.sort_by(SORTED_BY[following % len(SORTED_BY)])

    def on_reverse(self) -> None:
        self._roster.sort_by(self._roster.place.sorted_by)

    def on_shells(self) -> None:
        self._roster.place.with_shells = not self._roster.place.with_shells
        self._roster.refresh(asked=True)

    def on_layout(self) -> None:
        self._showing = Showing((self._showing.value + 1) % len(Showing))

    def on_create(self) -> None:
        self.client.spawn_opening(actions.start_another(self.client, self._roster.place.selected))

    def on_back(self) -> None:
        if self._showing is Showing.DETAILS:
            self._showing = Showing.BOTH
        elif self._roster.marked:
            self._roster.marked.clear()
        elif self._query.text:
            self._query.set_text("")
        else:
            self.close()

    # --- The filter ---

    def on_find(self) -> None:
        self._showing = Showing.BOTH if self._showing is Showing.DETAILS else self._showing
        self.modes, self.takes_text, self.field = ("dialog", "edit"), True, self._query

    def on_accept(self) -> None:
        self.modes, self.takes_text, self.field = _MODES, False, None

    def on_cancel(self) -> None:
        self.on_accept()
        self._query.set_text("")

    def _filter(self) -> None:
        self._roster.place.query = self._query.text.strip()
        self._roster.refresh(asked=True)

    # --- The mouse ---

    def mouse(self, event: Mouse) -> None:
        is_click = event.action == "press" and event.button == 1
        if not (is_click and 0 < event.y < self._table_top and event.x < self._table_width):
            super().mouse(event)
        elif column := self._table.sorting_at(event.x, event.y - 1):
            self._roster.sort_by(column)

    def double_click(self, event: Mouse) -> None:
        if session := self.pointed_at(event):
            self._visit(session)

    def pointed_at(self, event: Mouse) -> Session | None:
        in_table = 0 <= event.x < self._table_width
        index = self.listbox.index_at(event.y - self._table_top) if in_table else None
        return None if index is None else self._roster.rows[index].session
