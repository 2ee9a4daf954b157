"""A pane: the border that names a session, and the session's screen inside it."""

import time
from collections.abc import Sequence
from functools import partial

from termdeck.core.session import State
from termdeck.deck.session import Session
from termdeck.terminal.events import Key, Paste
from termdeck.terminal.rows import Row
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord, hint_line, key_of
from termdeck.ui.narrowed import narrowed
from termdeck.ui.screen_part import Handler
from termdeck.ui.sync_marks import with_sync_mark
from termdeck.ui.text import spans
from termdeck.ui.text.box import HEAVY, ROUND, edge
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.view import View

_TYPING_SECONDS = 0.6
_LEAST_LABEL = 28
_LEAST_BRANCH = 12
_LABEL_BEFORE_STATE = 18
"""The state shrinks to its shape rather than leave the label fewer cells than this."""


def last_screen(client: Client, rows: Sequence[Row]) -> list[Row]:
    """A pane's rows while its machine is out of reach. One that was never shown has none."""
    if any(row.text.strip() for row in rows):
        return [client.styles.dimmed(row.cells) for row in rows]
    return [client.styles.row([("muted", "no screen yet")]), *rows[1:]]


class Pane(View):
    """Keys reach it only when its program has ended, is guarded, or is out of reach."""

    def __init__(self, client: Client, session: Session) -> None:
        super().__init__(client)
        self.session = session
        self.top = 0
        """The first screen line shown; more than 0 when another client has made it taller."""
        self.narrowed = False
        """Its rows are broken anew to fit, so a click is not where the program would think."""
        self._rows: Sequence[Row] = ()
        self._typing_until = 0.0

    def rows_of(self, width: int, height: int) -> Sequence[Row]:
        session = self.session
        # The watch has enlarged the pty to read a dialog, and the user need not see that.
        if session.size_held:
            return self._rows
        terminal = session.terminal
        rows, cursor = terminal.rows(), terminal.shown_cursor()
        self.top = 0
        self.narrowed = self.client.viewpoint.one_at_a_time and terminal.screen.columns > width
        if self.narrowed:
            rows, cursor = narrowed(rows, cursor, width, height)
        elif len(rows) > height:
            last = max((y for y, row in enumerate(rows) if row.text.strip()), default=0)
            self.top = max(0, max(last, cursor[1] if cursor else 0) + 1 - height)
            rows = rows[self.top :]
        self.cursor = (cursor[0], cursor[1] - self.top) if cursor and session.pid else None
        if session.record.failure:
            rows = self._with_failure(rows, width, height)
        if session.offline:
            rows, self.cursor = last_screen(self.client, rows), None
        self._rows = rows
        return rows

    @property
    def modes(self) -> tuple[str, ...]:  # type: ignore[override]
        if self.session.offline:
            return ("offline",)
        if self.session.guarded:
            return ("guarded",)
        return ("ended",) if self.session.record.ended_at else ()

    def handler(self, action: str) -> Handler | None:
        return partial(self.client.actions[action], self.client)

    def press(self, key: Key) -> None:
        """If the user is still typing at a program that has ended, no key counts as a command."""
        is_bound = any(self.client.keymap.action(one, key.name) for one in (*self.modes, "view"))
        if is_bound and time.monotonic() >= self._typing_until:
            super().press(key)
        elif key.text:
            self.typed(key.text)
        else:
            self._refuse()

    def pasted(self, paste: Paste) -> None:
        self._refuse()

    def typed(self, text: str) -> None:
        self._typing_until = time.monotonic() + _TYPING_SECONDS
        self._refuse()

    def _refuse(self) -> None:
        why = self.session.offline or (
            "this pane's program has ended"
            if self.session.record.ended_at
            else "this pane is read-only"
        )
        self.client.say(f"{why}, so nothing was typed", error=True)

    def _with_failure(self, rows: Sequence[Row], width: int, height: int) -> Sequence[Row]:
        lines = wrap([("error", self.session.record.failure)], width)
        told = [self.client.styles.row(line) for line in lines][:height]
        used = max((y + 1 for y, row in enumerate(rows) if row.text.strip()), default=0)
        return [*rows[:used], *told][-height:]


class Border(View):
    def __init__(self, client: Client, session: Session) -> None:
        super().__init__(client)
        self.session = session
        self.focused = False
        self.number = ""

    def rows_of(self, width: int, height: int) -> Sequence[Row]:
        top, middle, bottom = map(self.client.styles.row, self.lines(width, 3))
        return [top, *[middle] * (height - 2), bottom]

    def lines(self, width: int, height: int) -> list[Line]:
        marks = HEAVY if self.focused else ROUND
        role = "accent" if self.focused else "border"
        if self.session.state is State.BLOCKED and not (self.focused or self.session.offline):
            role = "warning"
        middle = [(role, marks[5]), ("text", " " * (width - 2)), (role, marks[5])]
        state = self._state(width)
        title = self._title(width - spans.width(state) - (7 if state else 4))
        footer = self._footer(width, state)
        return [
            edge(marks[:2], marks[4], role, width, title, state),
            *[middle] * (height - 2),
            edge(marks[2:4], marks[4], role, width, footer, self._remark(width - 10, footer)),
        ]

    def _title(self, room: int) -> Line:
        """The label comes first. The agent, and then the branch, are added while they fit."""
        session = self.session
        number = [("match", f" {self.number} "), ("text", " ")] if self.number else []
        room -= spans.width(number)
        more = who.joined(who.agent(session), who.branch(session, max(room // 3, _LEAST_BRANCH)))
        if room - spans.width(more) - 3 < min(spans.cells(session.label), _LEAST_LABEL):
            more = who.agent(session)
        if room - spans.width(more) - 3 < min(spans.cells(session.label), _LEAST_LABEL):
            more = []
        room -= spans.width(more) + 3 if more else 0
        label = who.label(session, room, "strong" if self.focused else "text")
        return [*number, *who.joined(label, more)]

    def _state(self, width: int) -> Line:
        session = self.session
        is_notable = session.attention or session.offline or session.state is State.EXITED
        if not (session.is_agent or is_notable):
            return []
        self.client.tick_ages()
        forms = [who.state(session), who.state(session, timed=False)]
        if reset := self._reset():
            forms.insert(1, who.joined(who.shape(session), reset, joint=" "))
        room = width // (2 if is_notable else 3) - 1
        room = min(room, width - 7 - min(spans.cells(session.label), _LABEL_BEFORE_STATE))
        return next((one for one in forms if spans.width(one) <= room), who.shape(session))

    def _footer(self, width: int, state: Line) -> Line:
        if self.session.offline:
            return [("warning", self.session.offline)]
        notice: Line = [("muted", self.session.notice)] if self.session.notice else []
        if self.session.state is State.EXITED and self.focused and not self.session.guarded:
            key = key_of(self.client.keymap, "ended", "resume")
            hint = hint_line((key, "resume" if self.session.is_agent else "run again"))
            return who.joined(notice, hint) if self.session.is_agent else hint
        if self.session.asleep and self.focused and not notice:
            return [("muted", "type to wake it")]
        if not self.session.limit:
            return notice
        modes = spans.width(self._modes())
        return self._at_limit(width - 4 - (modes + 2 if modes else 0), state)

    def _reset(self) -> Line:
        """`until 15:00`"""
        moment = self.session.resets_at
        return [("warning", who.reset_time(moment))] if moment else []

    def _at_limit(self, room: int, state: Line) -> Line:
        """The footer of a limited agent. It has the reset's time if the top edge lacks it."""

        def hint(action: str, words: str) -> Line:
            key = chord(self.client.keymap, action)
            return hint_line((key, words)) if key and self.focused else []

        plan, reset = who.at_reset(self.session), self._reset()
        if any(text in shown for _, text in reset for _, shown in state):
            reset = []
        long, short = (plan or hint("go-on", words) for words in ("go on at the reset", "go on"))
        handing = hint("handoff", "hand over")
        forms = (reset, long, handing), (reset, short, handing), (reset, long), (reset, short)
        lines = (who.joined(*form) for form in forms)
        return next((one for one in lines if spans.width(one) <= room), reset or short)

    def _remark(self, room: int, footer: Line) -> Line:
        """The right of the bottom edge. Its figures are left out if the footer needs the room."""
        session, modes = self.session, self._modes()
        whole = who.joined(who.changes(session), who.queued(session), who.ports(session), modes)
        return whole if spans.width(whole) + spans.width(footer) <= room else modes

    def _modes(self) -> Line:
        session, viewpoint, tabs = self.session, self.client.viewpoint, self.client.deck.tabs
        tab = tabs.holding(session.id) if viewpoint.one_at_a_time else None
        panes = tabs.panes_shown(viewpoint, tab) if tab else [session.id]
        words = {
            f"pane {panes.index(session.id) + 1} of {len(panes)}": len(panes) > 1,
            "read-only": session.guarded and session.pid,
            "zoomed": viewpoint.zoomed == session.id,
        }
        modes = who.joined(*([("accent", word)] for word, holds in words.items() if holds))
        return with_sync_mark(self.client, session, modes)
