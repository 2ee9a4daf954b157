"""The inbox's list: one row for each request, with the key that goes straight to it."""

import os
from collections import deque
from collections.abc import Iterable, Sequence

from termdeck.core.signal import Signal
from termdeck.core.text import one_line
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.signal_spans import headline, run_of, sender, waited
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, spread

_MEASURED_ROWS = 40
_WIDEST_PROJECT = 12
_PLACES_FROM = 60
_MARGINS = 10
"""The selection's mark, the key, the shape and the age."""


class JumpKeys:
    """A request keeps its key while it waits, so that no key comes to mean another one."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._free = deque(keys)
        self.by_signal: dict[str, str] = {}

    def deal(self, signals: Sequence[Signal]) -> None:
        for gone in self.by_signal.keys() - {signal.id for signal in signals}:
            self._free.append(self.by_signal.pop(gone))
        for signal in signals:
            if self._free and signal.id not in self.by_signal:
                self.by_signal[signal.id] = self._free.popleft()


class RequestRows:
    """The columns of one frame."""

    def __init__(self, client: Client, signals: Sequence[Signal], width: int) -> None:
        self._client, self._width = client, width
        first, room = signals[:_MEASURED_ROWS], width - _MARGINS
        labels = (spans.width(self._label(one, width)) for one in first)
        projects = (spans.width(self._project(one)) for one in first)
        self._project_columns = min(max(projects, default=0), _WIDEST_PROJECT, room // 6)
        self._label_columns = min(max(labels, default=0), (room - self._project_columns) * 9 // 20)
        places = (spans.width(self._place(one, room // 3)) for one in first)
        self._place_columns = max(places, default=0) if width >= _PLACES_FROM else 0

    def one_line(self, signal: Signal) -> Line:
        left = [
            *self._shape(signal),
            *fit(self._label(signal, self._label_columns), self._label_columns),
            ("text", "  "),
            *fit(self._project(signal), self._project_columns),
            ("text", "  " if self._project_columns else ""),
            *self._what(signal),
        ]
        return spread(left, self._age(signal), self._width - 3)

    def two_lines(self, signal: Signal) -> list[Line]:
        right, project = self._age(signal), clip(self._project(signal), _WIDEST_PROJECT)
        if self._place_columns:
            place = fit(self._place(signal, self._place_columns), self._place_columns)
            right, project = [("text", "  "), *place, *right], []
        label = self._label(signal, self._width - 5 - spans.width(right))
        below = [("text", "  "), *who.joined(project, self._what(signal), joint="  ")]
        top = spread([*self._shape(signal), *label], right, self._width - 3)
        return [top, fit(clip(below, self._width - 4), self._width - 3)]

    def _shape(self, signal: Signal) -> Line:
        return headline(self._client, signal)[:1]

    def _label(self, signal: Signal, room: int) -> Line:
        role = "strong" if signal.pending else "text"
        session = self._client.deck.sessions.everywhere.get(signal.session)
        if session and not signal.caption:
            return who.label(session, room, role)
        return clip([(role, sender(self._client, signal))], room)

    def _project(self, signal: Signal) -> Line:
        if session := self._client.deck.sessions.everywhere.get(signal.session):
            return who.project(session)
        run = run_of(self._client, signal)
        return [("accent", one_line(os.path.basename(run.project)))] if run else []

    def _place(self, signal: Signal, room: int) -> Line:
        session = self._client.deck.sessions.everywhere.get(signal.session)
        return who.place(session, room) if session else clip(self._project(signal), room)

    def _what(self, signal: Signal) -> Line:
        run = run_of(self._client, signal)
        text = who.request_text(self._client.deck.sessions.everywhere.get(signal.session), signal)
        text = text.removeprefix(f"{run.title}: ") if run else text
        line = [("text", one_line(text, self._width))]
        if signal.subagent:
            line.append(("muted", f"  ↳ {one_line(signal.subagent)}"))
        if signal.pending and signal.command:
            return [("muted", "$ "), *line]
        verb = headline(self._client, signal)[-1][1].strip().removeprefix("wants to ")
        return line if verb == "asks" else [("muted", f"{verb} "), *line]

    def _age(self, signal: Signal) -> Line:
        return [("muted", f" {waited(self._client, signal):>3} ")]
