"""Copy mode's cursor, and the selection that it drags: what each action does to them."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.terminal.emulator import Terminal
from termdeck.ui.copying import motions
from termdeck.ui.copying.prompts import prompt_from
from termdeck.ui.copying.selection import Selection, SelectionShape
from termdeck.ui.copying.viewport import Viewport
from termdeck.ui.copying.walker import Walker
from termdeck.ui.terminal_text import FAR, Match, Position, last_written

Move = Callable[[int], Coroutine[Any, Any, None] | None]
"""It takes the count that was typed before its key, or 0."""
CharMove = Callable[[str, int], Coroutine[Any, Any, None]]
"""It also takes the character that was typed after its key."""


class CopyCursor:
    def __init__(self, terminal: Terminal, viewport: Viewport, emacs: bool) -> None:
        self._terminal, self._viewport, self._emacs = terminal, viewport, emacs
        self.anchor: Position | None = None
        """The selection's other end."""
        self.shape = SelectionShape.CHARACTERS
        self.inclusive = not emacs
        self._mark: Position | None = None
        self._last_char: tuple[str, int, bool] | None = None
        by_text = motions.EMACS if emacs else motions.VI
        self.moves: dict[str, Move] = {
            **{name: partial(self._walk, motion) for name, motion in by_text.items()},
            "left": partial(self._sideways, -1, by_text["left"]),
            "right": partial(self._sideways, 1, by_text["right"]),
            "line-end": self._line_end,
            "up": partial(self._by_rows, -1),
            "down": partial(self._by_rows, 1),
            "page-up": partial(self._by_pages, -1),
            "page-down": partial(self._by_pages, 1),
            "half-up": partial(self._by_halves, -1),
            "half-down": partial(self._by_halves, 1),
            "scroll-up": lambda count: self.scroll(-(count or 1), carried=0),
            "scroll-down": lambda count: self.scroll(count or 1, carried=0),
            "centre": lambda _: viewport.show(viewport.at[0], (viewport.height - 1) // 2),
            "line-to-top": lambda _: viewport.show(viewport.at[0], 0),
            "line-to-bottom": lambda _: viewport.show(viewport.at[0], viewport.height - 1),
            "top": lambda count: self._to_row(terminal.first_line + (count or 1) - 1),
            "bottom": self._bottom,
            **{
                f"screen-{part}": partial(self._on_screen, part)
                for part in ("top", "middle", "bottom")
            },
            "column": self._to_column,
            "other-bracket": self._other_bracket,
            "char-again": partial(self._char_again, 1),
            "char-reverse": partial(self._char_again, -1),
            "previous-prompt": partial(self._to_prompt, -1),
            "next-prompt": partial(self._to_prompt, 1),
            "mark": self._set_mark,
            "to-mark": self._to_mark,
            "select": lambda _: self._select(SelectionShape.CHARACTERS),
            "select-lines": lambda _: self._select(SelectionShape.LINES),
            "select-block": lambda _: self._select(SelectionShape.BLOCK),
            "other-end": self._other_end,
            "other-corner": self._other_corner,
        }
        self.char_moves: dict[str, CharMove] = {
            "to-char": partial(self._to_char, 1, False),
            "back-to-char": partial(self._to_char, -1, False),
            "till-char": partial(self._to_char, 1, True),
            "back-till-char": partial(self._to_char, -1, True),
            "select-inside": partial(self._select_object, False),
            "select-around": partial(self._select_object, True),
        }

    def walker(self) -> Walker:
        return Walker(self._terminal, self._viewport.at)

    def forget_places(self) -> None:
        self.anchor = self._mark = None

    # --- By rows ---

    @property
    def _in_block(self) -> bool:
        return self.anchor is not None and self.shape is SelectionShape.BLOCK

    @property
    def _beyond(self) -> int:
        """How far past a row's text the cursor may go. A block's corner can be anywhere."""
        if self._in_block and self._viewport.column != FAR:
            return FAR
        return 1 if self._emacs else 0

    def _by_rows(self, direction: int, count: int) -> None:
        row = self._viewport.at[0]
        lowest = max(row, last_written(self._terminal))
        self._viewport.to_row(min(row + direction * (count or 1), lowest), self._beyond)

    def scroll(self, rows: int, carried: int) -> None:
        self._viewport.scroll(rows, carried, self._beyond)

    def _by_pages(self, direction: int, count: int) -> None:
        self._scroll_along(direction * (count or 1) * max(1, self._viewport.height - 1))

    def _by_halves(self, direction: int, count: int) -> None:
        self._scroll_along(direction * (count or max(1, self._viewport.height // 2)))

    def _scroll_along(self, rows: int) -> None:
        self.scroll(rows, min(rows, last_written(self._terminal) - self._viewport.at[0]))

    def _to_row(self, number: int) -> None:
        number = max(self._terminal.first_line, min(number, last_written(self._terminal)))
        cells = self._terminal.line(number).cells
        self._viewport.jump(number, next((x for x, one in enumerate(cells) if one.strip()), 0))

    def _bottom(self, count: int) -> None:
        self._to_row(self._terminal.first_line + (count or FAR) - 1)

    def _on_screen(self, part: str, count: int) -> None:
        top = self._viewport.top
        bottom = max(top, min(self._viewport.rows[-1], last_written(self._terminal)))
        inwards = min((count or 1) - 1, bottom - top)
        rows = {"top": top + inwards, "middle": (top + bottom) // 2, "bottom": bottom - inwards}
        self._to_row(rows[part])

    def _to_column(self, count: int) -> None:
        self._viewport.column = (count or 1) - 1
        self._viewport.to_row(self._viewport.at[0], self._beyond)

    async def _to_prompt(self, direction: int, count: int) -> None:
        row = await prompt_from(self._terminal, self._viewport.at[0], direction, count or 1)
        if row is None:
            raise TermdeckError(f"there is no shell prompt {'below' if direction > 0 else 'above'}")
        if row not in self._viewport.rows:
            self._viewport.show(row, 0)  # At the top, so that the command's output follows it.
        self._viewport.go(row, 0)

    # --- By text ---

    def _arrive(self, walker: Walker) -> None:
        if not self._emacs:
            walker.onto_text()
        self._viewport.go(*walker.at)

    async def _walk(self, motion: motions.Motion, count: int) -> None:
        walker = self.walker()
        await motion(walker, count or 1)
        self._arrive(walker)

    async def _sideways(self, direction: int, motion: motions.Motion, count: int) -> None:
        if not self._in_block:
            await self._walk(motion, count)
            return
        row, x = self._viewport.at
        cells = self._terminal.line(row).cells
        for _ in range(min(count or 1, self._viewport.width)):
            x += direction
            if 0 <= x < len(cells) and not cells[x]:
                x += direction
        self._viewport.go(row, min(x, self._viewport.width - 1))

    async def _line_end(self, count: int) -> None:
        if not self._in_block:
            await self._walk(motions.line_end, count)
        self._viewport.column = FAR
        self._viewport.to_row(self._viewport.at[0], self._beyond)

    async def _other_bracket(self, count: int) -> None:
        """With a count, it goes that many percent of the way down instead."""
        if count:
            first = self._terminal.first_line
            rows = last_written(self._terminal) - first + 1
            self._to_row(first + (count * rows + 99) // 100 - 1)
        elif await motions.other_bracket(walker := self.walker()):
            self._arrive(walker)

    async def _to_char(self, direction: int, short: bool, char: str, count: int) -> None:
        self._last_char = (char, direction, short)
        await self._walk(partial(motions.to_char, char, direction, short, False), count)

    async def _char_again(self, turn: int, count: int) -> None:
        if self._last_char:
            char, direction, short = self._last_char
            await self._walk(partial(motions.to_char, char, direction * turn, short, True), count)

    def _set_mark(self, _count: int) -> None:
        self._mark = self._viewport.at

    def _to_mark(self, _count: int) -> None:
        if self._mark is None:
            raise TermdeckError("no place has been marked")
        there, self._mark = self._mark, self._viewport.at
        self._viewport.jump(*there)

    # --- Selecting ---

    def selection(self) -> Selection:
        """With nothing selected, the cursor's line."""
        at, to_ends = self._viewport.at, self._viewport.column == FAR
        shape = self.shape if self.anchor else SelectionShape.LINES
        return Selection(self._terminal, shape, self.anchor or at, at, to_ends, self.inclusive)

    def select(self, stretch: Match, shape: SelectionShape = SelectionShape.CHARACTERS) -> None:
        self.anchor, self.shape, self.inclusive = stretch.first, shape, True
        self._viewport.go(*stretch.last)

    def _select(self, shape: SelectionShape) -> None:
        dropping = self.anchor and self.shape is shape
        self.anchor = None if dropping else self.anchor or self._viewport.at
        self.shape, self.inclusive = shape, not self._emacs

    async def _select_object(self, around: bool, name: str, _count: int) -> None:
        if found := await motions.text_object(self.walker(), name, around):
            self.select(found)

    def _other_end(self, _count: int) -> None:
        if there := self.anchor:
            self.anchor = self._viewport.at
            self._viewport.go(*there)

    def _other_corner(self, count: int) -> None:
        if not (self.anchor and self._in_block):
            self._other_end(count)
            return
        (anchor_row, anchor_x), (row, x) = self.anchor, self._viewport.at
        self.anchor = (anchor_row, x)
        self._viewport.go(row, anchor_x)
