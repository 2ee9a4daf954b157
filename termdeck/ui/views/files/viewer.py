"""Read one file, highlighted, as it changes on disk."""

import asyncio
import re
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.terminal.events import Mouse
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.toolkit import urwid
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.files.actions import edit, send
from termdeck.ui.views.files.search import SearchView
from termdeck.ui.views.files.source import WIDEST, Source
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.rows import follow, message_lines
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.steps import WHEEL_LINES, list_step, wheel_step
from termdeck.workspace.files.contents import lines_of, read_text, stamp
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.quoting import quote_file, quote_lines
from termdeck.workspace.files.search import FileQuery
from termdeck.workspace.pacing import paced

_FOLLOW_SECONDS = 0.3
_SIDEWAYS = 20


def view_file(client: Client, root: Path, path: str, line: int = 0) -> None:
    client.open(Viewer(client, root, path, line))


def file_search(client: Client, root: Path, word: str = "") -> SearchView:
    """A search whose hits open in the viewer."""
    return SearchView(client, root, partial(view_file, client, root), word)


class Viewer(ListView):
    modes = ("viewer", "file", "list")

    def __init__(self, client: Client, root: Path, path: str, line: int = 0) -> None:
        super().__init__(client)
        self._root, self._path = root, path
        self._source = Source(path, ())
        self._stamp: tuple[int, ...] | None = None
        self._problem = ""
        self.listbox.selected = max(0, line - 1)
        self._anchor: int | None = None
        """The selection's other end."""
        self._left = 0
        self._jumped = True
        """The next frame puts the current line a third of the way down."""
        self._pattern: re.Pattern[str] | None = None
        self._colouring: asyncio.Task[None] | None = None
        following = client.deck.events.spawn(follow(self, self._read, _FOLLOW_SECONDS))
        self.cleanup.callback(following.cancel)
        self.cleanup.callback(client.spawn(self._read()).cancel)

    async def _read(self) -> None:
        now = await asyncio.to_thread(stamp, self._root / self._path)
        if now == self._stamp:
            return
        at_end = self._stamp and self._at == len(self._source.lines) - 1 > 0
        try:
            self._source, self._problem = await asyncio.to_thread(self._read_source), ""
        except TermdeckError as error:
            self._problem = str(error)
        else:
            self._go(len(self._source.lines) if at_end else self._at)
        self._stamp = now
        self.client.redraw()

    def _read_source(self) -> Source:
        source = Source(self._path, lines_of(read_text(self._root, self._path)))
        if self._stamp:  # Colour it before it is shown, or each change would flicker.
            for piece in source.uncoloured(self._shown(source)):
                source.colour(piece)
        return source

    async def _colour(self, source: Source, piece: int) -> None:
        await asyncio.to_thread(source.colour, piece)
        self._colouring = None
        self.client.redraw()

    # --- Drawing ---

    @property
    def _at(self) -> int:
        return self.listbox.selected

    def _shown(self, source: Source) -> range:
        top = self.listbox.top
        return range(top, min(top + self.listbox.height, len(source.lines)))

    def _selection(self) -> range:
        ends = (self._at, self._at if self._anchor is None else self._anchor)
        return range(min(ends), min(max(ends) + 1, len(self._source.lines)))

    def canvas(self, width: int, height: int) -> urwid.Canvas:
        source = self._source
        if self._jumped and source.lines:
            self.listbox.top, self._jumped = max(0, self._at - max(1, height - 1) // 3), False
        canvas = super().canvas(width, height)
        if not self._colouring and (pieces := source.uncoloured(self._shown(source))):
            self._colouring = self.client.deck.events.spawn(self._colour(source, min(pieces)))
        return canvas

    def heading(self, width: int) -> list[Line]:
        count = self.item_count()
        place = f" line {self._at + 1} of {count}" if count and not self._problem else ""
        if self._anchor is not None:
            place = f" {len(self._selection())} selected ·{place}"
        return [title_bar([("heading", shown(self._path))], [("muted", place)], width)]

    def notice(self, width: int) -> list[Line]:
        readable = self._source.lines and not self._problem
        return [] if readable else message_lines(self._problem or "Reading…", "muted", width)

    def item_count(self) -> int:
        return len(self._source.lines)

    def item_lines(self, index: int, width: int) -> list[Line]:
        chosen, digits = index in self._selection(), len(str(self.item_count()))
        gutter = [
            ("accent", "▌" if chosen else " "),
            ("accent" if index == self._at else "muted", f"{index + 1:>{digits}}  "),
        ]
        line = fit([*gutter, *_window(self._source.line(index), self._left, width)], width)
        line = layered(line, "selected") if chosen else line
        return [line[:2] + marked(line[2:], self._pattern) if self._pattern else line]

    # --- Input ---

    def handler(self, action: str) -> Handler | None:
        unreadable = self._problem or not self._source.lines
        if (unreadable and action not in ("back", "edit", "send")) or (
            action.endswith("-match") and not self._pattern
        ):
            return None
        if step := action.startswith("page-") and list_step(action, self.page_items(), 0):
            return partial(self._scroll, step)
        return super().handler(action)

    def mouse(self, event: Mouse) -> None:
        if step := wheel_step(event):
            self._scroll(step * WHEEL_LINES)
        elif event.action in ("press", "drag"):
            start = self._at if self._anchor is None else self._anchor
            self._anchor = start if event.action == "drag" else None
            self._go(self.listbox.top + event.y - 1)

    def _go(self, index: int, centred: bool = False) -> None:
        self.move(index - self._at)
        self._jumped |= centred and self._at not in self._shown(self._source)

    def _scroll(self, lines: int) -> None:
        self.listbox.scroll(lines)
        self.move(lines)

    def on_left(self) -> None:
        self._left = max(0, self._left - _SIDEWAYS)

    def on_right(self) -> None:
        self._left = min(WIDEST, self._left + _SIDEWAYS)

    def on_select(self) -> None:
        self._anchor = self._at if self._anchor is None else None

    def on_go_to(self) -> None:
        def go(text: str) -> None:
            if not re.fullmatch(r"\s*\d{1,9}\s*", text):
                raise TermdeckError("give a line's number")
            self._go(int(text) - 1, centred=True)

        self.client.open(Ask(self.client, "Go to line", go))

    def on_search(self) -> None:
        def search(text: str) -> None:
            flags = re.IGNORECASE if FileQuery(text).ignores_case else re.NOFLAG
            self._pattern = re.compile(re.escape(text), flags) if text else None
            self.client.spawn(self._find(self._at, 1))

        self.client.open(Ask(self.client, "Search this file", search))

    def on_next_match(self) -> None:
        self.client.spawn(self._find(self._at + 1, 1))

    def on_previous_match(self) -> None:
        self.client.spawn(self._find(self._at - 1, -1))

    async def _find(self, start: int, step: int) -> None:
        lines, pattern = self._source.lines, self._pattern
        if pattern is None:
            return
        order = ((start + step * count) % len(lines) for count in paced(range(len(lines))))
        found = await asyncio.to_thread(next, (at for at in order if pattern.search(lines[at])), -1)
        if found < 0:
            self.client.say("nothing here matches")
        else:
            self._go(found, centred=True)

    def on_usages(self) -> None:
        def search(word: str) -> None:
            self.client.open(file_search(self.client, self._root, word))

        words = dict.fromkeys(re.findall(r"[^\W\d]\w*", self._source.lines[self._at][:WIDEST]))
        entries = [PickerItem(word, partial(search, word)) for word in words]
        if len(entries) == 1:
            entries[0].pick()
        else:
            self.client.open(Picker(self.client, "Usages of", entries))

    def _take_selection(self) -> tuple[int, list[str]]:
        chosen, self._anchor = self._selection(), None
        return chosen.start + 1, [self._source.lines[index] for index in chosen]

    def on_copy(self) -> None:
        self.client.copy("\n".join(self._take_selection()[1]))

    def on_send(self) -> None:
        """The selection, or else the whole file."""
        path = self._root / self._path
        if self._anchor is None:
            send(self.client, path, quote_file)
        else:
            first, lines = self._take_selection()
            send(self.client, path, lambda name: quote_lines(name, first, lines))

    def on_edit(self) -> None:
        self.client.spawn(edit(self.client, self._root / self._path, self._at + 1))

    def on_back(self) -> None:
        if self._anchor is None:
            self.close()
        else:
            self._anchor = None


def _window(line: Line, left: int, columns: int) -> Line:
    """`line` from its character `left`, and no more than a screen can need."""
    kept, room = [], 4 * columns
    for role, text in line:
        if part := text[left : left + room]:
            kept.append((role, part))
        left, room = max(0, left - len(text)), room - len(part)
    return kept
