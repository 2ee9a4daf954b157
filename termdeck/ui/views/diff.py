"""Changed files, and the highlighted patch of one of them."""

import asyncio
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.diff import counts_line
from termdeck.ui.text.spans import Line, cells, fit, layered, spread
from termdeck.ui.view import View, list_step
from termdeck.ui.views.page import WHEEL_LINES, title_bar
from termdeck.ui.views.patch import Patch
from termdeck.ui.views.rows import message_lines
from termdeck.workspace.files.names import shown
from termdeck.workspace.pacing import paced

_SIDE_BY_SIDE = 110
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
        self._title, self._empty, self._actions = title, empty, actions or {}
        self.index = self._first = 0
        self._list_size = (0, 0)
        self._beside = False
        self._files: Sequence[DiffFile] = ()
        self.patch = Patch(client, str, self.marks_hunk)
        self.show_files(files, 0)

    @property
    def file(self) -> DiffFile | None:
        return self._files[self.index] if self._files else None

    def show_files(self, files: Sequence[DiffFile], index: int) -> None:
        """Read the patches again. On the same file, the hunk in the same place stays chosen."""
        before, self._files = self.file, files
        self._totals = counts_line(sum(f.added for f in files), sum(f.removed for f in files))
        self.index = max(0, min(index, len(files) - 1))
        if file := self.file:
            self._open(file, self.patch.hunk if before and before.path == file.path else 0)

    def _show(self, index: int, hunk: int = 0) -> None:
        if 0 <= index < len(self._files) and index != self.index:
            self.index = index
            self._open(self._files[index], hunk)

    def _open(self, file: DiffFile, hunk: int) -> None:
        self.patch.stop()
        self.patch = Patch(self.client, file.patch, self.marks_hunk, hunk)

    def closed(self) -> None:
        self.patch.stop()

    # --- Drawing ---

    def lines(self, width: int, height: int) -> list[Line]:
        count = len(self._files)
        place = [("muted", f" file {self.index + 1} of {count}")] * bool(count)
        bar = title_bar([("heading", self._title)], [*place, *self._totals], width)
        if not count:
            return [bar, *message_lines(self._empty, "muted", width)]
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
        self._first = max(0, min(max(self._first, self.index - height + 1), self.index))
        lines = []
        for index, file in enumerate(self._files[self._first : self._first + height], self._first):
            chosen = index == self.index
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
        file, lines = self._files[self.index], self.patch.lines(width, height - 1)
        place = (place := self.patch.place()) and f" {place} "
        facts = f" {' · '.join(filter(None, [file.status, file.note]))} "
        room = width - cells(place)
        name = _end(file.name, max(room // 2, room - 2 - cells(facts)))
        heading = [("border", "─ "), ("strong", name), ("muted", facts)]
        return [[*fit(heading, room, ("border", "─")), ("muted", place)], *lines]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if not self._files:
            return self.close if action == "back" else None
        if action in self._actions:
            return partial(self._actions[action], self._files[self.index])
        if len(self._files) == 1 and action in ("next-file", "previous-file", "find"):
            return None
        # The ends have handlers of their own.
        if step := list_step(action, max(1, self.patch.height - 1), 0):
            return partial(self.patch.scroll, step)
        return super().handler(action)

    def mouse(self, event: Mouse) -> None:
        columns, rows = self._list_size
        in_list = event.x < columns and 1 <= event.y <= rows
        if event.action == "scroll" and event.button in (4, 5):
            step = 1 if event.button == 5 else -1
            self._show(self.index + step) if in_list else self.patch.scroll(step * WHEEL_LINES)
        elif event.action == "press" and in_list:
            self._show(self._first + event.y - 1)
        elif event.action == "press":
            self.patch.choose_at(event.y - 2 - (0 if self._beside else rows))

    def on_top(self) -> None:
        self.patch.to_top()

    def on_bottom(self) -> None:
        self.patch.to_bottom()

    def on_next_file(self) -> None:
        self._show((self.index + 1) % len(self._files))

    def on_previous_file(self) -> None:
        self._show((self.index - 1) % len(self._files))

    def on_next_hunk(self) -> None:
        if not (self.patch.step(1) or self.patch.is_arriving):
            self._show(self.index + 1)

    def on_previous_hunk(self) -> None:
        if not self.patch.step(-1):
            self._show(self.index - 1, hunk=sys.maxsize)

    def on_find(self) -> None:
        from termdeck.ui.views.files.finder import PathPicker

        places: dict[str, int] = {}

        def read() -> list[str]:
            for index, file in paced(enumerate(self._files)):
                places.setdefault(file.path, index)
            return list(places)

        self.client.open(PathPicker(self.client, read, lambda path, _: self._show(places[path])))

    def on_copy(self) -> None:
        async def copy(file: DiffFile) -> None:
            self.client.copy(await asyncio.to_thread(file.patch))

        self.client.spawn(copy(self._files[self.index]))

    def on_back(self) -> None:
        self.close()


def _end(name: str, columns: int) -> str:
    """A path's end says the most about it."""
    if cells(name) <= columns or columns < 2:
        return name
    name = name[1 - columns :]
    while cells(name) >= columns:
        name = name[1:]
    return "…" + name
