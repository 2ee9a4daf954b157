"""Changed files, and the highlighted patch of one of them."""

import asyncio
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.text.diff import counts_line, diff_lines, starts_hunk
from termdeck.ui.text.spans import Line, cells, fit, layered, spread, wrap
from termdeck.ui.view import Handler, View
from termdeck.ui.views.page import WHEEL_LINES, title_bar
from termdeck.ui.views.picker import Entry, Picker
from termdeck.workspace.files.names import shown

_SIDE_BY_SIDE = 110
_LINES_AT_ONCE = 200
_FIRST_HUNK = re.compile(r"^@@(?: -[\d,]+ \+[\d,]+ @@ ?|[@ ]*)([^\r\n]*)", re.MULTILINE)
_MARKS = {
    "created": ("ok", "A"),
    "deleted": ("error", "D"),
    "modified": ("warning", "M"),
    "conflict": ("error", "!"),
}


@dataclass(frozen=True)
class DiffFile:
    path: str
    patch: Callable[[], str]
    """Its unified diff. It is called in a thread, when the file is shown."""
    status: str = "modified"
    """`created`, `deleted`, `modified`, or any other word."""
    added: int = 0
    removed: int = 0
    note: str = ""
    """Shown after its status."""
    settled: bool = False
    """It is ticked in the list, as a staged file is."""

    @property
    def name(self) -> str:
        return shown(self.path)


@dataclass
class _Drawn:
    """One file's patch at one width. Its lines arrive piece by piece."""

    index: int
    width: int
    lines: list[Line] = field(default_factory=list)
    hunks: list[int] = field(default_factory=lambda: [0])
    whole: bool = False
    patch: str = ""


@dataclass(frozen=True)
class ChosenHunk:
    file: DiffFile
    patch: str
    """The file's, exactly as it is on show."""
    number: int
    """From 1."""


class DiffView(View):
    marks_hunk = False
    """A bar shows which hunk is chosen."""

    def __init__(
        self,
        client: Client,
        title: str,
        files: Sequence[DiffFile],
        *,
        empty: str = "Nothing has changed.",
        mode: str = "",
        actions: Mapping[str, Callable[[DiffFile], object]] | None = None,
    ) -> None:
        """`actions` are those of the caller's own keymap `mode`; each gets the file on show."""
        super().__init__(client)
        self.modes = (*filter(None, [mode]), "diff", "list")
        self._title, self._files, self._empty = title, files, empty
        self._actions = actions or {}
        self._totals = counts_line(sum(f.added for f in files), sum(f.removed for f in files))
        self._index = self._first = self._top = 0
        self._hunk = 0
        self._seeks_hunk = False
        """Scroll to the chosen hunk as soon as the patch is drawn."""
        self._height = 1
        self._list_size = (0, 0)
        self._beside = False
        self._drawn = _Drawn(-1, 0)
        self._drawing: asyncio.Task[None] | None = None

    @property
    def file(self) -> DiffFile | None:
        return self._files[self._index] if self._files else None

    @property
    def hunk(self) -> ChosenHunk | None:
        """None until the patch is on show."""
        drawn = self._drawn
        if self.file is None or drawn.index != self._index or not drawn.whole:
            return None
        return ChosenHunk(self.file, drawn.patch, min(self._hunk + 1, len(drawn.hunks)))

    def show_files(self, files: Sequence[DiffFile], index: int) -> None:
        """Read the patches again. On the same file, the hunk in the same place stays chosen."""
        before = self.file
        self._files, self._index = files, max(0, min(index, len(files) - 1))
        self._totals = counts_line(sum(f.added for f in files), sum(f.removed for f in files))
        if not (before and self.file and before.path == self.file.path):
            self._hunk = self._top = 0
        self._drawn, self._seeks_hunk = _Drawn(-1, 0), True

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        count = len(self._files)
        place = [("muted", f" file {self._index + 1} of {count}")] * bool(count)
        bar = title_bar([("heading", self._title)], [*place, *self._totals], width)
        if not count:
            return [
                bar,
                [],
                *([("text", " "), *x] for x in wrap([("muted", self._empty)], width - 2)),
            ]
        self._beside = width >= _SIDE_BY_SIDE
        if not self._beside:
            rows = min(count, (height - 1) // 5) if count > 1 else 0
            return [bar, *self._list(width, rows), *self._patch(width, height - 1 - rows)]
        side = min(44, width // 4)
        names, patch = self._list(side, height - 1), self._patch(width - side - 1, height - 1)
        rows_of_both = zip(names, patch + [[]] * height, strict=False)
        return [bar, *([*fit(name, side), ("border", "│"), *line] for name, line in rows_of_both)]

    def _list(self, width: int, height: int) -> list[Line]:
        self._list_size = (width, height)
        self._first = max(0, min(max(self._first, self._index - height + 1), self._index))
        lines = []
        for index, file in enumerate(self._files[self._first : self._first + height], self._first):
            chosen = index == self._index
            counts = [
                *[("ok", " ✓")] * file.settled,
                *counts_line(file.added, file.removed),
                ("text", " "),
            ]
            room = width - 4 - sum(cells(text) for _, text in counts)
            mark = _MARKS.get(file.status, ("muted", "?"))
            left = [("accent", "▌" if chosen else " "), mark, ("text", f" {_end(file.name, room)}")]
            line = spread(left, counts, width)
            lines.append(layered(line, "strong") if chosen else line)
        return lines + [[]] * (height - len(lines))

    def _patch(self, width: int, height: int) -> list[Line]:
        if (self._drawn.index, self._drawn.width) != (self._index, width):
            self._stop_drawing()
            self._drawn = _Drawn(self._index, width)
            self._drawing = self.client.spawn(self._draw(self._drawn))
        drawn, file = self._drawn, self._files[self._index]
        self._height = max(1, height - 1)
        if drawn.whole:
            self._hunk = min(self._hunk, len(drawn.hunks) - 1)
            if self._seeks_hunk:
                self._top, self._seeks_hunk = drawn.hunks[self._hunk], False
            self._top = min(self._top, self._last_top())
        seen = drawn.lines[self._top : self._top + self._height]
        more = drawn.whole and len(drawn.lines) > self._height
        place = f" {self._top + 1}–{self._top + len(seen)} of {len(drawn.lines)} " if more else ""
        facts = " · ".join(filter(None, [file.status, file.note]))
        name = [("border", "─ "), ("strong", file.name), ("muted", f" {facts} ")]
        chosen = self._span(self._hunk) if self.marks_hunk else range(0)
        if self.marks_hunk and len(drawn.hunks) > 1:
            place = f" hunk {self._hunk + 1} of {len(drawn.hunks)} "
        heading = [*fit(name, width - cells(place), ("border", "─")), ("muted", place)]
        numbered = enumerate(seen, self._top)
        return [heading, *([("accent", "┃" if at in chosen else " "), *x] for at, x in numbered)]

    def _span(self, hunk: int) -> range:
        """The lines of a hunk."""
        edges = [*self._drawn.hunks, len(self._drawn.lines)]
        return range(*edges[hunk : hunk + 2]) if hunk < len(edges) - 1 else range(0)

    async def _draw(self, drawn: _Drawn) -> None:
        try:
            text = drawn.patch = await asyncio.to_thread(self._files[drawn.index].patch)
            # The first hunk starts at the top, whether or not it has a gap of its own.
            spare = bool((first := _FIRST_HUNK.search(text)) and first[1])
            source = diff_lines(text, max(2, drawn.width - 2), names=False)
            while piece := await asyncio.to_thread(list, islice(source, _LINES_AT_ONCE)):
                numbered = enumerate(piece, len(drawn.lines))
                gaps = [at for at, line in numbered if starts_hunk(line)]
                drawn.hunks += gaps[spare:]
                spare = spare and not gaps
                drawn.lines += piece
                self.client.redraw()
        finally:
            drawn.whole = True

    def _last_top(self) -> int:
        """Far enough to see the end, and to have the last hunk at the top of a long patch."""
        spare = len(self._drawn.lines) - self._height
        return max(spare, self._drawn.hunks[-1]) if spare > 0 else 0

    def closed(self) -> None:
        self._stop_drawing()

    def _stop_drawing(self) -> None:
        if self._drawing:
            self._drawing.cancel()

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if not self._files:
            return self.close if action == "back" else None
        if action in self._actions:
            return partial(self._actions[action], self._files[self._index])
        if len(self._files) == 1 and action in ("next-file", "previous-file", "find-file"):
            return None
        page = max(1, self._height - 1)
        steps = {"up": -1, "down": 1, "page-up": -page, "page-down": page}
        return partial(self._scroll, steps[action]) if action in steps else super().handler(action)

    def mouse(self, event: Mouse) -> None:
        columns, rows = self._list_size
        in_list = event.x < columns and 1 <= event.y <= rows
        if event.action == "scroll" and event.button in (4, 5):
            step = 1 if event.button == 5 else -1
            self._show(self._index + step) if in_list else self._scroll(step * WHEEL_LINES)
        elif event.action == "press" and in_list:
            self._show(self._first + event.y - 1)
        elif event.action == "press":
            line = self._top + event.y - 2 - (0 if self._beside else rows)
            self._hunk = max(0, bisect_right(self._hunks(), line) - 1)

    def _show(self, index: int, at_last_hunk: bool = False) -> None:
        if 0 <= index < len(self._files) and index != self._index:
            self._index, self._top = index, 0
            self._hunk, self._seeks_hunk = sys.maxsize * at_last_hunk, at_last_hunk

    def _scroll(self, lines: int) -> None:
        """The chosen hunk is always one that can be seen."""
        self._top = max(0, self._top + lines)
        if self._drawn.index == self._index and self._drawn.whole:
            self._top = min(self._top, self._last_top())
        edges = (self._top, self._top + self._height - 1)
        first, last = (max(0, bisect_right(self._hunks(), line) - 1) for line in edges)
        self._hunk = min(max(self._hunk, first), last)

    def on_top(self) -> None:
        self._top = self._hunk = 0

    def on_bottom(self) -> None:
        self._scroll(len(self._drawn.lines) - self._height - self._top)

    def on_next_file(self) -> None:
        self._show((self._index + 1) % len(self._files))

    def on_previous_file(self) -> None:
        self._show((self._index - 1) % len(self._files))

    def on_next_hunk(self) -> None:
        if later := [number for number in self._stops() if number > self._hunk]:
            self._choose(later[0])
        elif self._drawn.whole or self._drawn.index != self._index:
            self._show(self._index + 1)

    def on_previous_hunk(self) -> None:
        if earlier := [number for number in self._stops() if number < self._hunk]:
            self._choose(earlier[-1])
        else:
            self._show(self._index - 1, at_last_hunk=True)

    def _stops(self) -> range:
        """Where no hunk is marked, a patch that fits on the screen is one stop."""
        return range(len(self._hunks()) if self.marks_hunk or self._last_top() else 0)

    def _choose(self, hunk: int) -> None:
        self._hunk, self._top = hunk, min(self._drawn.hunks[hunk], self._last_top())

    def _hunks(self) -> list[int]:
        return self._drawn.hunks if self._drawn.index == self._index else []

    def on_find_file(self) -> None:
        entries = [Entry(file.name, partial(self._show, at)) for at, file in enumerate(self._files)]
        self.client.open(Picker(self.client, "Changed files", entries))

    def on_copy(self) -> None:
        async def copy(file: DiffFile) -> None:
            self.client.copy(await asyncio.to_thread(file.patch))

        self.client.spawn(copy(self._files[self._index]))

    def on_back(self) -> None:
        self.close()


def _end(name: str, columns: int) -> str:
    """A path's end says the most about it."""
    return name if len(name) <= columns or columns < 2 else "…" + name[1 - columns :]
