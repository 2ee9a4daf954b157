"""One file's patch in the diff view: a cursor on its lines, and the comments between them.

Only the lines on the screen are laid out, and only those near it are highlighted, so the length of
a patch costs time once, in a thread.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from termdeck.core.errors import TermdeckError
from termdeck.core.review import LineAnchor, ReviewComment
from termdeck.core.text import one_line
from termdeck.ui.client import Client
from termdeck.ui.text.changed_words import LinePair
from termdeck.ui.text.diff import SIDE_BY_SIDE_FROM, DiffShape, coloured, gap_row, note_rows
from termdeck.ui.text.diff_parts import DiffLine
from termdeck.ui.text.spans import Line, Span, fit, layered
from termdeck.ui.views.patch_lines import PatchEntries, PatchLines
from termdeck.ui.views.review.comment_lines import comment_rows
from termdeck.ui.widgets.preview import Preview

_MARGIN_ENTRIES = 2
"""This many entries stay in sight beyond the cursor."""
_COLOUR_AHEAD = 60
_HOLD_SECONDS = 0.15

Position = tuple[int, int]
"""An entry, and a row of it."""


class Patch(Preview):
    def __init__(self, client: Client, path: str, marks_hunk: bool, at_end: bool = False) -> None:
        """With `marks_hunk`, a bar shows which hunk has the cursor. `at_end` starts in the last."""
        super().__init__(client, lambda: 0, lambda index, width: ())
        self._path, self._marks_hunk, self._at_end = path, marks_hunk, at_end
        self.content = PatchLines()
        self.is_loaded = False
        self.wants_split: bool | None = None
        """None leaves it to the width."""
        self.is_split = False
        self.on_old_side = False
        self.range_start: DiffLine | None = None
        self._cursor, self._first = 0, (0, 0)
        self._cursor_row: int | None = None
        """The row of the screen that the cursor should be on in the next frame."""
        self._width = 80
        self._drawn: list[Line] = []
        self._held_until = 0.0
        self._shown: list[int] = []
        """For each row on the screen, its entry."""
        self._colours: dict[DiffLine, Line] = {}
        self._comments: dict[DiffLine | None, list[ReviewComment]] = {}
        """By the line that they are drawn under. Under None are those that have none here."""
        self._commented: dict[DiffLine, ReviewComment] = {}
        self._laid_out_rows = lru_cache(512)(self._lay_out_rows)
        self._read: Callable[[], str] | None = None
        self._loading: asyncio.Task[None] | None = None
        self._colouring: asyncio.Task[None] | None = None

    # --- Loading ---

    def load(self, read: Callable[[], str] | None, comments: Sequence[ReviewComment]) -> None:
        """Read it, or read it again with the reader's place kept. None reads only the comments."""
        if read is None and self._loading and not self._loading.done():
            read = self._read
        self.stop()
        self._read = read
        self._loading = self.client.spawn(self._load(read, comments))

    async def loaded(self) -> None:
        if self._loading:
            await asyncio.wait([self._loading])

    def follow_on(self, before: "Patch") -> None:
        """Replace `before`. Its rows stay for a moment, so that a quick read shows no blank."""
        self.wants_split = before.wants_split
        self._width, self.height = before._width, before.height
        self._drawn, self._held_until = before._drawn, time.monotonic() + _HOLD_SECONDS

    async def _load(
        self, read: Callable[[], str] | None, comments: Sequence[ReviewComment]
    ) -> None:
        content = self.content
        if read and ((text := await asyncio.to_thread(_patch_or_why, read)) != content.text):
            content = await asyncio.to_thread(PatchLines, text)
        spans = await asyncio.to_thread(lambda: [content.find(one.anchor) for one in comments])
        if content is not self.content:
            await self._replace(content)
        self._comments, self._commented = {}, {}
        for comment, span in zip(comments, spans, strict=True):
            self._comments.setdefault(content.lines[span[-1]] if span else None, []).append(comment)
            self._commented |= {content.lines[at]: comment for at in span or ()}
        self.is_loaded = True

    async def _replace(self, content: PatchLines) -> None:
        def carried(*lines: DiffLine | None) -> list[DiffLine | None]:
            return [line and content.successor(self.content, line) for line in lines]

        while True:  # Until the cursor has stood still for as long as this takes.
            before = self.line, self.range_start
            line, range_start = await asyncio.to_thread(carried, *before)
            near = content.lines[-_COLOUR_AHEAD:] if self._at_end else content.lines[:_COLOUR_AHEAD]
            if line:
                at = content.index[line]
                near = content.lines[max(0, at - _COLOUR_AHEAD) : at + _COLOUR_AHEAD]
            colours = await asyncio.to_thread(self._coloured, content, near)
            if before == (self.line, self.range_start):
                break
        row = self._row_of_cursor()
        self.content, self._colours, self.range_start = content, colours, range_start
        self._laid_out_rows.cache_clear()
        self._cursor, self._first, self._shown = 0, (0, 0), []
        if line:
            self._go_to_line(line, row)
        else:
            self._go_to_hunk(content.hunks - 1 if self._at_end else 0)

    def _coloured(self, content: PatchLines, lines: Sequence[DiffLine]) -> dict[DiffLine, Line]:
        pieces = {id(piece := content.pieces[line]): piece for line in lines}.values()
        return {k: v for piece in pieces for k, v in coloured(piece, self._path).items()}

    def _colour_near_screen(self) -> None:
        async def colour(content: PatchLines) -> None:
            colours = await asyncio.to_thread(self._coloured, content, plain)
            if content is self.content:
                self._colours |= colours
                self._laid_out_rows.cache_clear()
            self._colouring = None
            self.client.redraw()

        first, entries = self._first[0], self._entries
        near = range(len(entries))[
            max(0, first - _COLOUR_AHEAD) : first + self.height + _COLOUR_AHEAD
        ]
        plain = [x for at in near for x in entries[at].pair if x and x not in self._colours]
        if plain and self._colouring is None:
            # Not the client's task, since keys would wait for it.
            self._colouring = self.client.deck.events.spawn(colour(self.content))

    def stop(self) -> None:
        for task in filter(None, (self._loading, self._colouring)):
            task.cancel()
        self._colouring = None

    # --- What the cursor is on ---

    @property
    def _entries(self) -> PatchEntries:
        return self.content.entries[self.is_split]

    @property
    def hunk(self) -> int:
        """The index of the hunk that has the cursor."""
        return self._entries[self._cursor].hunk if self._entries else 0

    @property
    def line(self) -> DiffLine | None:
        old, new = self._entries[self._cursor].pair if self._entries else (None, None)
        return (old or new) if self.on_old_side else (new or old)

    @property
    def line_number(self) -> int:
        """The cursor's line in the changed file, or 0 if the patch has no lines."""
        return self.content.places[self.content.index[self.line]] if self.line else 0

    def _chosen(self) -> range:
        ends = [self.content.index[line] for line in (self.line, self.range_start) if line]
        return range(min(ends), max(ends) + 1) if ends else range(0)

    def anchor(self) -> LineAnchor:
        chosen = self._chosen()
        return self.content.anchor(self._path, chosen) if chosen else LineAnchor(self._path)

    @property
    def comment(self) -> ReviewComment | None:
        if self.line:
            return self._commented.get(self.line)
        return next((one for one in self._comments.get(None, ()) if not one.anchor.quote), None)

    def place(self) -> str:
        if self.range_start:
            return f"{len(self._chosen())} chosen"
        if self.content.hunks > 1:
            return f"hunk {self.hunk + 1} of {self.content.hunks}"
        count = len(self._entries)
        return f"{self._cursor + 1:,} of {count:,}" if count > self.height else ""

    # --- Drawing ---

    def prepare(self, width: int, height: int) -> None:
        split = width > SIDE_BY_SIDE_FROM if self.wants_split is None else self.wants_split
        split = split and self.content.has_two_sides and width >= 24
        line, row = self.line, self._row_of_cursor()
        changed = (split, width, height) != (self.is_split, self._width, self.height)
        if self._entries and height > self.height:
            # Keys that came before the first frame have scrolled a screen of one row.
            self.height = height
            self._first = self._below(self._first, 0)
        self._width, self.height = width, height
        if split != self.is_split:
            at_top = self._first == (0, 0) and self._cursor < height // 2
            self.is_split, self._cursor, self._first = split, 0, (0, 0)
            if line:
                self._go_to_line(line, None if at_top else row)
            # Most comments are about the new side, so a patch opens on that one.
            self.on_old_side &= bool(self._shown)
        if self._entries and self._cursor_row is not None:
            self._first = self._above((self._cursor, 0), min(self._cursor_row, height - 1))
            self._cursor_row, changed = None, True
            # Nothing would tell the reader of lines above a patch that fits the screen.
            if self._top_for_end(len(self._entries) - 1) == (0, 0):
                self._first = (0, 0)
        if self._entries and changed:
            self._reveal(0)

    def lines(self, width: int, height: int) -> list[Line]:
        if not self.is_loaded:
            if (left := self._held_until - time.monotonic()) <= 0:
                return [[("muted", " Reading…")]]
            self.client.tick(left)
            return self._drawn[:height]
        shown = list(self._on_screen())
        self._shown = [index for index, _ in shown]
        self._colour_near_screen()
        self._drawn = [row for _, row in shown]
        return self._drawn

    def _on_screen(self) -> Iterator[tuple[int, Line]]:
        (first, skipped), room = self._first, self.height
        for index in range(first, len(self._entries)):
            rows = self._rows(index)[skipped:][:room]
            yield from ((index, row) for row in rows)
            if not (room := room - len(rows)):
                return
            skipped = 0

    def _lay_out_rows(
        self, pair: LinePair, is_split: bool, columns: int
    ) -> list[tuple[Line, Line]]:
        """Its rows on the two sides. In one column, all is on the left."""
        shape = DiffShape(columns, self.content.digits)
        if is_split:
            sides = shape.side_rows(pair, self._colours)
            return [(fit(left, shape.left_columns), right) for left, right in sides]
        line = pair[0] or pair[1]
        return [(row, []) for row in shape.rows(line, self._colours)] if line else []

    def _rows(self, index: int) -> list[Line]:
        entry, columns, cursor = self._entries[index], max(2, self._width - 1), self.line
        in_hunk = self._marks_hunk and entry.hunk == self.hunk and self.content.hunks > 1
        margin = ("accent", "┃" if in_hunk else " ")
        rows = self._comment_rows(None, margin) if index == 0 else []
        if entry.gap:
            label = [*gap_row(entry.gap, columns - 1), ("text", " ")]
            rows.append([margin, *fit(label, columns, ("border", "┄"))])
        if entry.note:
            mark = ("key", "▶") if index == self._cursor else margin
            return rows + [[mark, *row] for row in note_rows(entry.note, columns)]
        old, new = entry.pair
        if not self.is_split:
            old, new = old or new, None
        elif old is new:  # A line of context has the cursor on one side only.
            old, new = (old, None) if self.on_old_side else (None, new)
        for at, (left, right) in enumerate(self._laid_out_rows(entry.pair, self.is_split, columns)):
            row = self._marked(old, left, margin, old is cursor and at == 0)
            if self.is_split:
                row += self._marked(new, right, ("border", "│"), new is cursor and at == 0)
            rows.append(row)
        for line in (old, new):
            rows += self._comment_rows(line, margin) if line and line in self._comments else []
        return rows

    def _marked(self, line: DiffLine | None, row: Line, margin: Span, has_cursor: bool) -> Line:
        """`row` after its margin, which shows the cursor, a chosen range and commented lines."""
        if line is None:
            return [margin, *row]
        if has_cursor:
            return [("key", "▶"), *layered(row[:1], "match"), *row[1:]]
        if self.range_start and self.content.index[line] in self._chosen():
            return [("key", "▌"), *layered(row[:1], "match"), *row[1:]]
        return [("warning", "┆") if line in self._commented else margin, *row]

    def _comment_rows(self, line: DiffLine | None, margin: Span) -> list[Line]:
        """Side by side, a comment stands under its own side."""
        lead, columns = [margin], self._width - 1
        if self.is_split and line:
            left = DiffShape(columns, 0).left_columns
            lead += [("text", " " * left), ("border", "│")] if line.new else []
            columns = columns - left - 1 if line.new else left
        draw = partial(comment_rows, self.client, columns=columns, placed=line is not None)
        return [[*lead, *row] for one in self._comments.get(line, ()) for row in draw(one)]

    # --- Moving ---

    def _row_of_cursor(self) -> int | None:
        return self._shown.index(self._cursor) if self._cursor in self._shown else None

    def _above(self, position: Position, rows: int) -> Position:
        index, row = position
        while rows > row and index > 0:
            index, rows = index - 1, rows - row
            row = len(self._rows(index))
        return index, max(0, row - rows)

    def _below(self, position: Position, rows: int) -> Position:
        index, row = position[0], position[1] + rows
        while index < len(self._entries) - 1 and row >= (size := len(self._rows(index))):
            index, row = index + 1, row - size
        return min((index, row), self._top_for_end(len(self._entries) - 1))

    def _top_for_end(self, index: int) -> Position:
        """Where the screen starts if it ends with that entry."""
        return self._above((index, len(self._rows(index))), self.height)

    def _reveal(self, margin: int = _MARGIN_ENTRIES) -> None:
        """Scroll as little as shows the cursor's entry, and its neighbours if they fit."""
        last = len(self._entries) - 1
        margin = margin if self.height > 4 * margin else 0
        first = min(self._first, (max(0, self._cursor - margin), 0))
        first = max(first, self._top_for_end(min(last, self._cursor + margin)))
        self._first = min(first, (self._cursor, 0))

    def _go_to_line(self, line: DiffLine, row: int | None) -> None:
        self._cursor = self._entries.index[line]
        if line.partner:
            self.on_old_side = line.sign == "-"
        self._cursor_row = row
        self._reveal(0)

    def _go_to_hunk(self, hunk: int) -> None:
        """Go to its first change. The hunk scrolls to the top, unless all of it is in sight."""
        if not (own := self._entries.of_hunk(max(0, hunk))):
            return
        pairs = ((at, self._entries[at].pair) for at in own)
        self._cursor = next((at for at, (old, new) in pairs if old is not new), own.start)
        if not (own.start in self._shown[1:] and own[-1] in self._shown[:-1]):
            self._first = (own.start, 0)
        if self._shown:
            self._first = self._below(self._first, 0)
            self._reveal(0)
        elif hunk > 0:
            self._cursor_row = self.height // 3

    def step(self, by: int) -> bool:
        """Go to the next hunk or the one before. Returns whether there is one."""
        if not 0 <= self.hunk + by < self.content.hunks:
            return False
        self.range_start = None
        self._go_to_hunk(self.hunk + by)
        return True

    def _put_cursor(self, index: int) -> None:
        """A range stays in its hunk: the lines between two hunks are not there to be quoted."""
        within = self._entries.of_hunk(self.hunk) if self.range_start else range(len(self._entries))
        self._cursor = max(within.start, min(index, within[-1]))

    def move(self, step: int) -> None:
        if not self._entries:
            return
        # An entry that is taller than the screen is read to its end first.
        if step == 1 and (self._cursor, 0) <= self._first < self._top_for_end(self._cursor):
            self._first = self._below(self._first, 1)
            return
        self._put_cursor(self._cursor + step)
        self._reveal()

    def turn_page(self, step: int) -> None:
        before, row = self._first, self._row_of_cursor() or 0
        self.scroll(step * max(1, self.height - 1))
        if self._first == before:
            self.move(step * len(self._entries))
        else:
            self._put_cursor(self._entry_at(row))

    def scroll(self, lines: int) -> None:
        """The cursor is dragged along, so that it is always on a line that can be seen."""
        if not self._entries:
            return
        first = self._first
        self._first = (
            self._above(first, -lines) if lines < 0 else max(first, self._below(first, lines))
        )
        self._put_cursor(max(self._first[0], min(self._cursor, self._entry_at(self.height))))

    def _entry_at(self, row: int) -> int:
        return [index for index, _ in self._on_screen()][: row + 1][-1]

    def mouse_event(
        self, size: tuple[int, ...], event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        if button == 1 and 0 <= row < len(self._shown):
            self._put_cursor(self._shown[row])
            self.on_old_side = self.is_split and col < self._width // 2
            return True
        return super().mouse_event(size, event, button, col, row, focus)


def _patch_or_why(read: Callable[[], str]) -> str:
    try:
        return read() or "No line has changed.\n"
    except TermdeckError as error:
        return f"It cannot be shown: {one_line(str(error), 1000)}\n"
