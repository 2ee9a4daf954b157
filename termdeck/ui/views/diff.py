"""Changed files, and the highlighted patch of one of them."""

import asyncio
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text import spans
from termdeck.ui.text.diff import counts_line
from termdeck.ui.text.spans import Line, cells, fit, layered, spread
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.patch import Patch
from termdeck.ui.views.rows import message_lines
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.scrolling import WHEEL_LINES, list_step
from termdeck.workspace.files.names import shown
from termdeck.workspace.pacing import paced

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


class DiffView(ListView):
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
        self.listbox.on_wheel = self.move
        self._files: Sequence[DiffFile] = ()
        self.patch = Patch(client, str, self.marks_hunk)
        self.show_files(files, 0)

    @property
    def file(self) -> DiffFile | None:
        return self._files[self.listbox.selected] if self._files else None

    def show_files(self, files: Sequence[DiffFile], index: int) -> None:
        """Read the patches again. On the same file, the hunk in the same place stays chosen."""
        before, self._files = self.file, files
        self._totals = counts_line(sum(f.added for f in files), sum(f.removed for f in files))
        self.listbox.selected = max(0, min(index, len(files) - 1))
        if file := self.file:
            self._open(file, self.patch.hunk if before and before.path == file.path else 0)

    def _show(self, index: int, hunk: int = 0) -> None:
        if 0 <= index < len(self._files) and index != self.listbox.selected:
            self.listbox.selected = index
            self._open(self._files[index], hunk)

    def _open(self, file: DiffFile, hunk: int) -> None:
        self.patch.stop()
        self.preview = self.patch = Patch(self.client, file.patch, self.marks_hunk, hunk)
        self.patch.title = partial(self._patch_title, file)

    def closed(self) -> None:
        self.patch.stop()

    # --- Drawing ---

    def heading(self, width: int) -> list[Line]:
        count = len(self._files)
        place = f" file {self.listbox.selected + 1} of {count}" if count else ""
        return [title_bar([("heading", self._title)], [("muted", place), *self._totals], width)]

    def notice(self, width: int) -> list[Line]:
        return [] if self._files else message_lines(self._empty, "muted", width)

    def list_width(self, width: int) -> int:
        return min(44, width // 4)

    def list_height(self, height: int) -> int:
        return min(len(self._files), height // 5) if len(self._files) > 1 else 0

    def item_count(self) -> int:
        return len(self._files)

    def item_lines(self, index: int, width: int) -> list[Line]:
        file, chosen = self._files[index], index == self.listbox.selected
        tick = ("ok", " ✓" if file.settled else "")
        counts = [tick, *counts_line(file.added, file.removed), ("text", " ")]
        room = width - 4 - spans.width(counts)
        mark = _MARKS.get(file.status, ("muted", "?"))
        left = [("accent", "▌" if chosen else " "), mark, ("text", f" {_end(file.name, room)}")]
        line = spread(left, counts, width)
        return [layered(line, "strong") if chosen else line]

    def _patch_title(self, file: DiffFile, width: int) -> Line:
        place = (place := self.patch.place()) and f" {place} "
        facts = f" {' · '.join(filter(None, [file.status, file.note]))} "
        room = width - cells(place)
        name = _end(file.name, max(room // 2, room - 2 - cells(facts)))
        heading = [("border", "─ "), ("strong", name), ("muted", facts)]
        return [*fit(heading, room, ("border", "─")), ("muted", place)]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        if not self._files:
            return self.close if action == "back" else None
        if action in self._actions:
            return partial(self._actions[action], self._files[self.listbox.selected])
        if len(self._files) == 1 and action in ("next-file", "previous-file", "find"):
            return None
        # The keys of a list scroll the patch here. Files have keys of their own.
        if step := list_step(action, max(1, self.patch.height - 1), 0):
            return partial(self.patch.scroll, step)
        ends = {"top": self.patch.to_top, "bottom": self.patch.to_bottom}
        return ends.get(action) or super().handler(action)

    def move(self, step: int) -> None:
        self._show(self.listbox.selected + step)

    def wheel(self, step: int) -> None:
        self.patch.scroll(step * WHEEL_LINES)

    def on_next_file(self) -> None:
        self._show((self.listbox.selected + 1) % len(self._files))

    def on_previous_file(self) -> None:
        self._show((self.listbox.selected - 1) % len(self._files))

    def on_next_hunk(self) -> None:
        if not (self.patch.step(1) or self.patch.is_arriving):
            self._show(self.listbox.selected + 1)

    def on_previous_hunk(self) -> None:
        if not self.patch.step(-1):
            self._show(self.listbox.selected - 1, hunk=sys.maxsize)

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

        self.client.spawn(copy(self._files[self.listbox.selected]))


def _end(name: str, columns: int) -> str:
    """Shorten a path from the left, since its end says the most."""
    if cells(name) <= columns or columns < 2:
        return name
    name = name[1 - columns :]
    while cells(name) >= columns:
        name = name[1:]
    return "…" + name
