"""The overview itself: its selection, its marks, and its keys."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import partial

import urwid

from termdeck.core.signal import Signal, Takes
from termdeck.core.text import plural
from termdeck.deck.session import Session
from termdeck.plans.comparison.candidates import Comparisons
from termdeck.terminal.events import Key, Mouse
from termdeck.ui import session_spans as who
from termdeck.ui.badges import tally
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, hint_line, key_of, spelled
from termdeck.ui.request_lines import detail_lines, request_lines
from termdeck.ui.screen_part import Handler
from termdeck.ui.session_actions import rename_session
from termdeck.ui.signal_actions import CHOICE_KEYS, deny_word
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, layered, wrap
from termdeck.ui.views.overview import actions, details
from termdeck.ui.views.overview.answering import ShownRequest
from termdeck.ui.views.overview.columns import SORTED_BY, AgentRow, Column
from termdeck.ui.views.overview.listing import (
    OverviewPlace,
    agent_rows,
    in_order,
    is_listed,
    matching,
)
from termdeck.ui.views.overview.table import AgentTable
from termdeck.ui.views.page import title_bar
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import ItemPreview, Previewed

_MODES = ("signals", "overview", "preview", "list")
_LEAST_TO_NAME = 60
_LEAST_TO_SPLIT = 10
_WHOLE_TABLE = 132
"""About the width at which every column fits on one line."""
_AIRY_TABLE = 122
_STACKED_TABLE = 92
_LEAST_BESIDE = 60
_ROOMY = 24
_STORY_LINES = 4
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
        self.position = place
        self._table, self._request = AgentTable(), ShownRequest(client)
        self._all: list[AgentRow] = []
        self._rows: list[AgentRow] = []
        """As of the last frame, so that a key or a click means the row that the user saw."""
        self._marked: set[Session] = set()
        self._showing = Showing.BOTH
        self._query = Field(place.query, "words, or !word", changed=self._filter)
        self._details = ItemPreview(self, self._previewed)
        self._request_end = sys.maxsize
        """The line of the details at which the request's own text ends."""
        self._table_width = self._table_top = self._table_room = self._details_height = 0
        self._has_spare_lines = self._selection_lost = False
        self._refresh()
        self._table.measure(self._all)

    # --- The rows ---

    @property
    def _row(self) -> AgentRow | None:
        return self._rows[self.listbox.selected] if self._rows else None

    def _refresh(self, asked: bool = False) -> None:
        """The selection follows its session. If that has gone, keys wait for the user to see it."""
        deck, place = self.client.deck, self.position
        listed = (one for one in deck.sessions if is_listed(deck, one, place.with_shells))
        self._all = agent_rows(deck, listed)
        self._rows = in_order(matching(self._all, place.query), place)
        self._marked &= {row.session for row in self._all}
        sessions = [row.session for row in self._rows]
        if place.selected in sessions:
            self.listbox.selected = sessions.index(place.selected)
            return
        if place.selected and not asked:
            self._selection_lost = True
            self._request.guard.note_change()
        self._select(0 if asked else self.listbox.selected)

    def _select(self, index: int) -> None:
        self.listbox.selected = max(0, min(index, len(self._rows) - 1))
        self.position.selected = self._row.session if self._row else None

    def show(self, session: Session) -> None:
        self._query.set_text("")
        self.position.selected = session
        self._refresh()

    def move(self, step: int) -> None:
        self._select(self.listbox.selected + step)

    def _targets(self) -> list[Session]:
        """The marked sessions, or else the selected one."""
        marked = [row.session for row in self._all if row.session in self._marked]
        return marked or [row.session for row in self._rows if row is self._row]

    # --- Layout ---

    def list_width(self, width: int) -> int:
        """Every column on one line, once that leaves enough beside it."""
        if width >= _WHOLE_TABLE + _LEAST_BESIDE:
            return max(_AIRY_TABLE if self._has_spare_lines else _WHOLE_TABLE, width * 3 // 5)
        return min(_STACKED_TABLE, width * 3 // 5)

    def list_height(self, height: int) -> int:
        return min(len(self._rows) * self._table.row_height, self._list_room(height))

    def _list_room(self, height: int) -> int:
        return height // 2 if height >= _LEAST_TO_SPLIT else height

    def compose(self, width: int, height: int) -> urwid.Widget:
        self._refresh()
        self.client.tick(_CLOCK_SECONDS)
        self.cursor, self._request_end = None, sys.maxsize
        is_low = height - 2 < _LEAST_TO_SPLIT
        showing = Showing.TABLE if is_low and self._showing is Showing.BOTH else self._showing
        showing = showing if self._rows else Showing.TABLE
        is_beside = showing is Showing.BOTH and width >= self.side_by_side_from
        self._has_spare_lines = 2 * len(self._all) <= height - 3
        self._table_width = self.list_width(width) if is_beside else width
        room = height - 3 if is_beside or showing is Showing.TABLE else self._list_room(height - 3)
        self._table_room = room
        self._table.measure(self._rows[self.listbox.top // self._table.row_height :][:height])
        self._table.lay_out(self._table_width, room, len(self._rows))
        self.listbox.item_height = self._table.row_height
        self._details_height = height if is_beside or showing is Showing.DETAILS else height - room
        self.preview = None if showing is Showing.TABLE else self._details
        if showing is Showing.DETAILS:
            self._table_width = 0
            title = partial(self._title_bar, self._details)
            widget = self._titled(self._details, title, width, height)
        else:
            widget = super().compose(width, height)
        if self.client.views[-1:] == [self]:  # Nobody reads what lies behind a dialog.
            self._note_request()
        return widget

    def _note_request(self) -> None:
        if self._selection_lost:
            self._selection_lost = False
            self._request.guard.note_change()
        row, shown = self._row if self.preview is not None else None, self._details
        text_ends = self._request_end <= shown.top + shown.height
        self._request.drawn(
            row and row.session, row and row.request, text_ends, text_ends and shown.shows_end
        )

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        place = self.position
        lines = [self._title(width)]
        if self._rows:
            lines += self._table.heading(place.sorted_by, "↑" if place.reversed else "↓")
        self._table_top = len(lines)
        return lines

    def _title(self, width: int) -> Line:
        place, shown, count = self.position, len(self._rows), len(self._all)
        noun = plural(count, "session" if place.with_shells else "agent")
        amount = noun if shown == count else f"{shown} of {count}"
        if self._marked:
            amount = f"{len(self._marked)} marked"
        elif shown == count and shown * self._table.row_height > self._table_room:
            position = f"{self.listbox.selected + 1}/"
            amount = position + (noun if width >= _LEAST_TO_NAME else str(count))
        counted: Line = [("accent" if self._marked else "muted", amount)]
        left = who.joined([("heading", "Overview")], counted, joint="  ")
        if width < _LEAST_TO_NAME and (place.sorted_by is not SORTED_BY[0] or place.reversed):
            left.append(("muted", f" by {place.sorted_by.heading.lower()}"))
        if self.takes_text or place.query:
            left = who.joined(
                left if width >= _LEAST_TO_NAME else counted, [("key", "/")], joint="  "
            )
            start, room = spans.width(left) + 1, min(30, width // 3)
            text = self._query.lines(room)[0]
            left += text if self.takes_text else clip([("match", place.query)], room)
            self.cursor = (start + self._query.cursor[0], 0) if self.takes_text else None
        # It counts those that the filter hides too, so that no request goes unnoticed.
        counts = tally(row.session for row in self._all).items()
        wordy: list[Line] = [[(one.role, f"{one.shape} {n} {one.word}")] for one, n in counts]
        brief: list[Line] = [[(one.role, f"{one.shape}{n}")] for one, n in counts]
        room, remark = width - spans.width(left) - 4, who.joined(*wordy, joint="  ")
        remark = remark if spans.width(remark) <= room else who.joined(*brief, joint=" ")
        return title_bar(left, clip(remark, room), width)

    def notice(self, width: int) -> list[Line]:
        if self._rows:
            return []
        key = partial(key_of, self.client.keymap)
        if self._all:
            text = f"Nothing matches. {key('list', 'back')} clears the filter."
        else:
            text = f"No agent is open. {key('overview', 'create')} starts one, or several on one "
            text += f"prompt; {key('overview', 'shells')} lists shells and other programs too."
        return [[], *([("text", "  "), *line] for line in wrap([("muted", text)], width - 4))]

    def item_count(self) -> int:
        return len(self._rows)

    def item_lines(self, index: int, width: int) -> list[Line]:
        row, is_selected = self._rows[index], index == self.listbox.selected
        is_marked = row.session in self._marked
        bar = ("accent", "▌" if is_selected else " ")
        first, second = self._bracket(index)
        mark = ("key", "•") if is_marked else ("accent", first)
        lines = self._table.lines(row, [[bar, mark], [bar, ("accent", second)]])
        if is_marked:
            lines = [layered(line, "heading") for line in lines]
        return [layered(line, "selected") for line in lines] if is_selected else lines

    def _bracket(self, index: int) -> tuple[str, str]:
        """What joins the agents of a comparison, for each line of a row."""

        def comparison(at: int) -> str:
            candidate = self._rows[at].candidate if 0 <= at < len(self._rows) else None
            return candidate.comparison if candidate else ""

        own = comparison(index)
        above, below = own and comparison(index - 1) == own, own and comparison(index + 1) == own
        if below:
            return ("│" if above else "╭"), "│"
        if above:
            return ("│" if self._table.row_height > 1 else "╰"), "╰"
        return " ", " "

    def selected_key(self) -> object:
        row = self._row
        return row and (row.session.id, row.request and row.request.id)

    def _previewed(self) -> Previewed | None:
        if (row := self._row) is None:
            return None
        request = row.request
        more = (request.detail, request.plan, request.diff) if request else ()
        return Previewed(
            (self.selected_key(), *more),
            partial(who.heading, row.session),
            partial(self._detail_lines, row),
            Reading(partial(detail_lines, replace(request))) if request and any(more) else None,
            row.session,
        )

    def _detail_lines(self, row: AgentRow, width: int) -> Iterator[Line]:
        """On a low screen a request comes first, since it cannot be approved unseen."""
        is_roomy, request = self._details_height >= _ROOMY, row.request
        gap: list[Line] = [[]] if is_roomy else []
        lines: list[Line] = []
        if is_roomy or not request:
            lines.append(clip(details.figures_line(row), width))
        if is_roomy or self._showing is Showing.DETAILS:
            story = list(details.story_lines(row, width, _STORY_LINES if is_roomy else 2))
            lines += [*gap, *story] if story else []
        if row.candidate and (is_roomy or not request):
            deck = self.client.deck
            rivals = agent_rows(deck, deck.part(Comparisons).sessions(row.candidate.comparison))
            lines += [*gap, *details.comparison_lines(rivals, row, width)]
        if request and width < _LEAST_TO_NAME:  # The hint bar has no room for these.
            keys = map(hint_line, self._answer_hints(request))
            lines.insert(0, clip(who.joined(*keys, joint="  "), width))
        yield from lines
        if request:
            length, ticked = len(lines), self._request.answers.ticked(request)
            for line in (*gap, *request_lines(self.client, request, ticked, width)):
                length += 1
                yield line
            self._request_end = length

    # --- Keys ---

    def hints(self) -> list[Hint]:
        if self.takes_text:
            return [("↑↓", "select"), *super().hints()]
        request = self._row and self._row.request
        answers = dict(self._answer_hints(request) if request else ())
        return [*answers.items(), *(one for one in super().hints() if one[0] not in answers)]

    def _answer_hints(self, request: Signal) -> list[Hint]:
        ticks, possible = Takes.SEVERAL in request.takes, self._request.answers.actions(request)
        words = {"deny": deny_word(request), "approve": "send" if ticks else "once"}
        hints = [
            (spelled(one.keys[0]), words.get(one.action, one.hint))
            for one in self.client.keymap.modes["signals"].bindings
            if one.hint and one.keys and one.action in possible and one.action != "open"
        ]
        count = min(CHOICE_KEYS, len(request.choices))
        choices = (f"1-{count}" if count > 1 else "1", "tick" if ticks else "choose")
        return [choices, *hints] if count else hints

    def press(self, key: Key) -> None:
        if (selected := self.position.selected) and selected.record.closed:
            self._refresh()
        super().press(key)

    def handler(self, action: str) -> Handler | None:
        if self.takes_text:
            steps = {"next": 1, "previous": -1}
            return partial(self.move, steps[action]) if action in steps else super().handler(action)
        row = self._row
        if row and row.request and (answer := self._request.handler(row.request, action)):
            return answer if self.preview is not None else self._show_details
        if row and (act := self._for_sessions(row).get(action)):
            return partial(self._request.guard.run_if_settled, act)
        if action == "next-waiting" and not self._others_wanting():
            return None
        if not row and action in ("mark", "sort", "layout"):
            return None
        return super().handler(action)

    def _for_sessions(self, row: AgentRow) -> dict[str, Handler]:
        client, session = self.client, row.session
        spawn = client.spawn
        found: dict[str, Handler] = {
            "open": partial(self._visit, session),
            "prompt": lambda: actions.prompt(client, self._targets()),
            "interrupt": lambda: spawn(actions.interrupt(client, self._targets())),
            "close": lambda: spawn(actions.ask_to_close(client, self._targets())),
            "review": lambda: spawn(actions.review(client, session)),
            "transcript": partial(actions.read_transcript, client, session),
            "rename": partial(rename_session, client, session.record),
        }
        if session.facts.worktree:
            found["land"] = lambda: spawn(actions.land(client, session))
        if session.is_agent:
            found["queue"] = partial(actions.edit_queue, client, session)
        if row.candidate:
            found["compare"] = partial(self._compare, row.candidate.comparison, session)
        return found

    def _visit(self, session: Session) -> None:
        self.position.visited = session
        self.client.show_session(session.id)

    def _compare(self, name: str, session: Session) -> None:
        from termdeck.ui.views.overview.comparison import ComparisonView

        self.client.open(ComparisonView(self.client, name, session))

    def _show_details(self) -> None:
        is_low = self._showing is Showing.BOTH
        self._showing = Showing.DETAILS if is_low else Showing.BOTH
        self.client.say("here is its request; read it, and then answer")

    def _others_wanting(self) -> list[int]:
        """The rows that wait for an answer, or else those that want a visit, from the next on."""
        at, count = self.listbox.selected, len(self._rows)
        others = [index % count for index in range(at + 1, at + count)]
        waiting = [index for index in others if self._rows[index].request]
        return waiting or [index for index in others if self._rows[index].session.attention]

    def on_next_waiting(self) -> None:
        self._select(self._others_wanting()[0])

    def on_mark(self) -> None:
        if row := self._row:
            self._marked ^= {row.session}
            self.move(1)

    def on_mark_all(self) -> None:
        shown = {row.session for row in self._rows}
        self._marked = set() if shown <= self._marked else self._marked | shown

    def on_sort(self) -> None:
        place = SORTED_BY.index(self.position.sorted_by) + 1
        self._sort_by(SORTED_BY[place % len(SORTED_BY)])

    def on_reverse(self) -> None:
        self._sort_by(self.position.sorted_by)

    def _sort_by(self, column: Column) -> None:
        place = self.position
        place.reversed = column is place.sorted_by and not place.reversed
        place.sorted_by = column
        self._refresh(asked=True)

    def on_shells(self) -> None:
        self.position.with_shells = not self.position.with_shells
        self._refresh(asked=True)
        self._table.measure(self._all)

    def on_layout(self) -> None:
        self._showing = Showing((self._showing.value + 1) % len(Showing))

    def on_create(self) -> None:
        self.client.spawn(actions.start_another(self.client, self.position.selected))

    def on_back(self) -> None:
        if self._showing is Showing.DETAILS:
            self._showing = Showing.BOTH
        elif self._marked:
            self._marked.clear()
        elif self.position.query:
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
        self.position.query = self._query.text.strip()
        self._refresh(asked=True)

    # --- The mouse ---

    def _index_at(self, event: Mouse) -> int | None:
        in_table = 0 <= event.x < self._table_width
        return self.listbox.index_at(event.y - self._table_top) if in_table else None

    def mouse(self, event: Mouse) -> None:
        is_click = event.action == "press" and event.button == 1
        if is_click and 0 < event.y < self._table_top and event.x < self._table_width:
            column = self._table.column_at(event.x, event.y - 1)
            for one in SORTED_BY:
                if column and one.order is column.order:
                    self._sort_by(one)
        else:
            super().mouse(event)

    def double_click(self, event: Mouse) -> None:
        if self._index_at(event) == self.listbox.selected and (row := self._row):
            self._visit(row.session)

    def pointed_at(self, event: Mouse) -> Session | None:
        index = self._index_at(event)
        return None if index is None else self._rows[index].session
