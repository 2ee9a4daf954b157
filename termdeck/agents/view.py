"""A screen at one moment, as the rules see it."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import field, replace
from itertools import pairwise

from termdeck.core.dataclass import dataclass
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.rows import Row
from termdeck.terminal.style import erased
from termdeck.terminal.widths import to_cells

_WRAP_SLACK = 8
"""The most that an agent keeps free at the right of a line that it wraps."""


@dataclass(frozen=True)
class ScreenView:
    rows: Sequence[Row]
    text: str
    """The rows, right-trimmed, each with a line feed."""
    cursor: tuple[int, int]
    cursor_shown: bool
    columns: int
    top_line: Callable[[], int] = field(compare=False)
    """A function, because counting the scrollback after a flood takes time."""
    alternate: bool
    title: str
    left: int = 0
    """How many columns at the left `text` and `columns` leave out."""
    earlier_widths: Collection[int] = ()
    cropped: Collection[str] = ()
    """The text of the rows that lost their end when the screen became narrower."""

    def beside(self, sidebar: re.Pattern[str] | None) -> "ScreenView":
        """What lies to the right of the agent's own sidebar, if that is open."""
        if not (found := sidebar and sidebar.search(self.text)):
            return self
        left = self.column_at(found.end())
        text = _text_of("".join(row.cells[left:]) for row in self.rows)
        return replace(self, text=text, columns=self.columns - left, left=left)

    def up_to_cursor(self) -> "ScreenView":
        """Its text ends with the line that the cursor is on, and that line's rows are joined."""
        x, last = self.cursor
        first = last
        # A line editor wraps by itself, so only a full row shows that the line goes on.
        while first and len(self.rows[first - 1].cells) >= self.columns:
            if not self.rows[first - 1].wrapped and self.rows[first - 1].text.endswith("  "):
                break
            if self.rows[first - 1].styles[-1] != (self.rows[first].styles or ("",))[0]:
                break
            first -= 1
        line = "".join(row.text for row in self.rows[first : last + 1])
        text = _text_of(row.text for row in self.rows[:first]) + line.rstrip()
        return replace(self, text=text, cursor=(x, first))

    def row_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset)

    def line_at(self, offset: int) -> str:
        return self.text[self.text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]

    def start_of_last(self, lines: int) -> int:
        """The offset of the last so many rows, not counting the blank ones at the bottom."""
        above, *last = self.text.rstrip().rsplit("\n", lines)
        return len(above) + 1 if len(last) == lines else 0

    def column_at(self, offset: int) -> int:
        return self.left + width(self.text[self.text.rfind("\n", 0, offset) + 1 : offset])

    def style_at(self, offset: int) -> str:
        styles, column = self.rows[self.row_at(offset)].styles, self.column_at(offset)
        return styles[column] if column < len(styles) else ""

    def drawn_columns(self, start: int, end: int) -> int:
        """The least width that this stretch of `text` may have been laid out for.

        Neither time nor output shows that a program has drawn for a new size, since a frame for the
        old one may be on its way. Only a row that the old width had no room for does.
        """
        narrower = [one for one in self.earlier_widths if one < self.left + self.columns]
        widest = max(map(_drawn_width, self._rows_of(start, end)), default=0) if narrower else 0
        return min((one - self.left for one in narrower if one >= widest), default=self.columns)

    def is_cropped(self, start: int, end: int) -> bool:
        return any(row.text.rstrip() in self.cropped for row in self._rows_of(start, end))

    def _rows_of(self, start: int, end: int) -> Sequence[Row]:
        return self.rows[self.row_at(start) : self.row_at(end - 1) + 1]

    def could_wrap(self, start: int, end: int, columns: int) -> bool:
        """Whether a line break in this stretch of `text` may be there only for lack of room."""
        lines = self.text[self.text.rfind("\n", 0, start) + 1 : end].rstrip("\n").split("\n")
        return any(
            width(line) + width(word[0]) >= columns - _WRAP_SLACK
            for line, following in pairwise(lines)
            if (word := re.search(r"[^\s│┃]+", following))
        )


def view_of(terminal: Terminal, title: str = "") -> ScreenView:
    """The last whole frame."""
    rows, screen = tuple(terminal.rows()), terminal.screen
    text = _text_of(row.text for row in rows)
    shown = terminal.shown_cursor()
    cursor = shown or (screen.cursor.x, screen.cursor.y)
    return ScreenView(
        rows,
        text,
        cursor,
        shown is not None,
        screen.columns,
        lambda: terminal.top_line,
        screen.alternate,
        title,
        earlier_widths=tuple(screen.earlier_widths),
        cropped=screen.cropped,
    )


def _drawn_width(row: Row) -> int:
    """The row's width without erased cells, which reach the edge whatever the program drew for."""
    width = len(row.cells)
    while width and row.cells[width - 1] == " " and erased(style := row.styles[width - 1]) == style:
        width -= 1
    return width


def _text_of(rows: Iterable[str]) -> str:
    return "".join(row.replace("\xa0", " ").rstrip(" ") + "\n" for row in rows)


def width(text: str) -> int:
    return len(text) if text.isascii() else len(to_cells(text))


def without_margin(text: str, margin: re.Pattern[str] | None) -> str:
    lines = text.split("\n")
    if margin:
        lines = [line[found.end() :] if (found := margin.match(line)) else line for line in lines]
    return "\n".join(lines).strip("\n")


def squashed(text: str) -> str:
    """`text` without spaces, frames and marks, to compare it however it was laid out."""
    return re.sub(r"[\s│┃❯›●⏺]+", "", text)
