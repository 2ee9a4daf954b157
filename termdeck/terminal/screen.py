"""A pane's screen: the grid with its modes, character sets and second screen."""

from collections import defaultdict
from dataclasses import field
from functools import lru_cache
from typing import Any, NamedTuple

from pyte import charsets, graphics
from pyte.screens import Char, Cursor, StaticDefaultDict

from termdeck.core.dataclass import dataclass
from termdeck.core.text import one_line
from termdeck.terminal import modes, style
from termdeck.terminal.colours import Colour, OuterColours
from termdeck.terminal.effects import Bell, Effect, QueryReply, Title
from termdeck.terminal.grid import Grid
from termdeck.terminal.history import ScrollbackHistory
from termdeck.terminal.resize import crop, refit
from termdeck.terminal.rows import Line, Row

# The kitty keyboard flags that work. Flag 2, key releases, is left out: termdeck receives none.
_KEYBOARD_FLAGS = 1 | 4 | 8 | 16
_DEEPEST_STACK = 16
_BELL = Bell()
# pyte's table is the Linux console's, which has a shade where the VT100 has this.
_LINE_DRAWING = charsets.VT100_MAP.replace("░", "␤")


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: str = ""
    designated: str = "BB"
    charset: int = 0
    origin: bool = False


class Frame(NamedTuple):
    rows: list[Row]
    cursor: tuple[int, int] | None


@dataclass
class ScreenBuffer:
    """The state that is separate for the main and the alternate screen."""

    saved: SavedCursor = field(default_factory=SavedCursor)
    keyboard: tuple[int, ...] = (0,)


class Screen(Grid):
    def __init__(self, columns: int, lines: int, history: ScrollbackHistory | None = None) -> None:
        super().__init__(columns, lines, history or ScrollbackHistory(0, columns))
        self.effects: list[Effect] = []
        self.colours = OuterColours()
        self.cell_size: tuple[int, int] | None = None
        self.title = self.icon_name = ""
        self.titles: tuple[str, ...] = ()
        # The main screen's lines while the alternate one shows.
        self.covered: list[Line] = []
        # The last complete frame while synchronized output is open.
        self.held: Frame | None = None
        # A program redraws some time after a resize. Until then its screen is laid out for one of
        # `earlier_widths`, and `cropped` has the text of the rows that have lost their end.
        # Whatever reads dialogs from the screen needs to know both.
        self.earlier_widths: set[int] = set()
        self.cropped: frozenset[str] = frozenset()
        self._dirty: set[int] = set()
        self._seen: list[Row] = []
        self.reset_modes()

    def reset_modes(self) -> None:
        """Undo all that a program may have set, but keep the text and the cursor's position."""
        self.main_page, self.alternate_page = ScreenBuffer(), ScreenBuffer()
        self.mode = set(modes.DEFAULT)
        self.tabstops = set(range(8, self.columns, 8))
        self.held = None
        # True if the present prompt was marked by OSC 133, and so needs no other mark.
        self.prompt_marked = False
        self.cursor_shape = self.modify_other_keys = self.mouse_tracking = 0
        self.soft_reset()

    def soft_reset(self) -> None:
        self.mode -= {modes.INSERT, modes.ORIGIN}
        self.mode -= {modes.APPLICATION_CURSOR, modes.APPLICATION_KEYPAD}
        self.mode |= {modes.AUTOWRAP, modes.CURSOR_VISIBLE}
        self.top, self.bottom = 0, self.lines - 1
        self.pen = ""
        self.designated, self.charset = "BB", 0
        self.page.saved = SavedCursor()
        self.apply_modes()

    def reset(self) -> None:
        self.use_alternate(False)
        self.reset_modes()
        self.erase_in_display(2)
        self.cursor_position()

    def resize(self, lines: int | None = None, columns: int | None = None) -> None:
        """The main screen reflows. The alternate one is cropped: its program will redraw it."""
        lines, columns = max(1, lines or self.lines), max(1, columns or self.columns)
        if (lines, columns) == (self.lines, self.columns):
            return
        self.catch_up()
        self._note_old_frame(columns)
        at, saved = self.at, self.main_page.saved
        marks = [(saved.x, saved.y)] if self.alternate else [(saved.x, saved.y), (at.x, at.y)]
        main = self.covered if self.alternate else self.grid
        main[:], marks = refit(main, self.history, columns, lines, marks, not self.alternate)
        self.main_page.saved = saved._replace(x=marks[0][0], y=marks[0][1])
        if self.alternate:
            gone = max(0, at.y + 1 - lines)
            self.grid = crop(self.grid[gone:], columns, lines)
            at.x, at.y = min(at.x, columns - 1), at.y - gone
        else:
            at.x, at.y = marks[1]
        self.tabstops.update(range(-(-self.columns // 8) * 8, columns, 8))
        self.columns, self.lines = columns, lines
        self.top, self.bottom = 0, lines - 1
        if self.held:
            shown = crop([Line(row) for row in self.held.rows], columns, lines)
            self.held = Frame([line.freeze() for line in shown], None)

    def _note_old_frame(self, columns: int) -> None:
        self.earlier_widths.add(self.columns)
        rows = [*(self.frozen() if self.alternate else ()), *(self.held.rows if self.held else ())]
        self.cropped = frozenset(
            "".join(row.cells[:columns]).rstrip()
            for row in rows
            if "".join(row.cells[columns:]).strip() or row.text.rstrip() in self.cropped
        )

    def apply_modes(self) -> None:
        """Update the attributes that depend on the modes and the character sets."""
        mode = self.mode
        self.g0_charset, self.g1_charset = (charsets.MAPS[code] for code in self.designated)
        self.translation = _LINE_DRAWING if self.designated[self.charset] == "0" else None
        self.writes_in_place = modes.INSERT not in mode and not self.translation
        self.at.hidden = modes.CURSOR_VISIBLE not in mode
        self.mouse_tracking = max(mode & modes.MOUSE_TRACKING, default=0) >> 5

    # pyte's public attributes, worked out from our storage

    @property
    def cursor(self) -> Cursor:  # type: ignore[override]
        self.catch_up()
        self.at.attrs = _char(" ", self.pen)
        return self.at

    @property
    def display(self) -> list[str]:
        self.catch_up()
        return [row.text + " " * (self.columns - len(row.cells)) for row in self.frozen()]

    @property
    def buffer(self) -> dict[int, StaticDefaultDict[int, Char]]:  # type: ignore[override]
        """A copy, built on each use."""
        self.catch_up()
        buffer: dict[int, StaticDefaultDict[int, Char]]
        buffer = defaultdict(lambda: StaticDefaultDict(self.default_char))
        for y, line in enumerate(self.grid):
            buffer[y].update(enumerate(map(_char, line.cells, line.styles)))
        return buffer

    @property
    def dirty(self) -> set[int]:  # type: ignore[override]
        self.catch_up()
        seen, self._seen = self._seen, self.frozen()
        self._dirty.update(y for y, row in enumerate(self._seen) if seen[y : y + 1] != [row])
        return self._dirty

    def visible_cursor(self) -> tuple[int, int] | None:
        at = self.at
        return None if at.hidden else (min(at.x, self.columns - 1), at.y)

    # Modes

    @property
    def page(self) -> ScreenBuffer:
        return self.alternate_page if self.alternate else self.main_page

    @property
    def bracketed_paste(self) -> bool:
        return modes.BRACKETED_PASTE in self.mode

    def set_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self.switch(modes.private(number) if kwargs.get("private") else number, True)

    def reset_mode(self, *numbers: int, **kwargs: Any) -> None:
        for number in numbers:
            self.switch(modes.private(number) if kwargs.get("private") else number, False)

    def switch(self, mode: int, on: bool) -> None:
        if mode in modes.MOUSE_TRACKING:
            self.mode -= modes.MOUSE_TRACKING
        if not on:
            self.mode.discard(mode)
        elif mode in modes.KEPT:
            self.mode.add(mode)
        if mode == modes.SYNCHRONIZED:
            self.held = (self.held or Frame(self.frozen(), self.visible_cursor())) if on else None
        elif mode == modes.CURSOR_VISIBLE:
            self.at.hidden = not on
        elif mode == modes.BRACKETED_PASTE:
            # bash, zsh and fish switch it on at each prompt, which finds those without OSC 133.
            if on and not self.prompt_marked:
                self.mark_prompt()
            self.prompt_marked &= on
        elif mode == modes.ORIGIN:
            self.cursor_position()
        elif mode in modes.ALTERNATE or mode == modes.SAVED_CURSOR:
            with_cursor = mode in (modes.SAVED_CURSOR, modes.ALTERNATE_WITH_CURSOR)
            if with_cursor and on:
                self.save_cursor()
            if mode in modes.ALTERNATE:
                self.use_alternate(on)
            if with_cursor and not on:
                self.restore_cursor()
        else:
            self.apply_modes()

    def mark_prompt(self) -> None:
        if not self.alternate:
            self.grid[self.at.y].mark_prompt()

    def use_alternate(self, on: bool) -> None:
        if on == self.alternate:
            return
        self.alternate = on
        if on:
            self.covered, self.grid = self.grid, [Line(self.blank_row()) for _ in range(self.lines)]
        else:
            self.covered, self.grid = [], self.covered

    def save_cursor(self) -> None:
        origin = modes.ORIGIN in self.mode
        self.page.saved = SavedCursor(
            self.at.x, self.at.y, self.pen, self.designated, self.charset, origin
        )

    def restore_cursor(self) -> None:
        self.at.x, self.at.y, self.pen, self.designated, self.charset, origin = self.page.saved
        if origin:
            self.mode.add(modes.ORIGIN)
        else:
            self.mode.discard(modes.ORIGIN)
        self.ensure_hbounds()
        self.ensure_vbounds()
        self.apply_modes()

    def define_charset(self, code: str, mode: str) -> None:
        code = "0" if code == "0" else "B"
        designated = code + self.designated[1] if mode == "(" else self.designated[0] + code
        if designated != self.designated:
            self.designated = designated
            self.apply_modes()

    def shift_in(self) -> None:
        if self.charset:
            self.charset = 0
            self.apply_modes()

    def shift_out(self) -> None:
        self.charset = 1
        self.apply_modes()

    def select_graphic_rendition(self, *attrs: int) -> None:
        self.pen = style.restyled(self.pen, ";".join(map(str, attrs)))

    def set_cursor_shape(self, shape: int = 0) -> None:
        if shape <= 6:
            self.cursor_shape = shape

    # The keyboard

    @property
    def keyboard_flags(self) -> int:
        return self.page.keyboard[-1]

    def push_keyboard(self, flags: int = 0) -> None:
        self.page.keyboard = (*self.page.keyboard[-_DEEPEST_STACK:], flags & _KEYBOARD_FLAGS)

    def pop_keyboard(self, count: int = 1) -> None:
        self.page.keyboard = self.page.keyboard[: -(count or 1)] or (0,)

    def set_keyboard(self, flags: int = 0, how: int = 1) -> None:
        now = self.keyboard_flags
        flags = {2: now | flags, 3: now & ~flags}.get(how, flags)
        self.page.keyboard = (*self.page.keyboard[:-1], flags & _KEYBOARD_FLAGS)

    def set_key_modifiers(self, resource: int = 4, level: int = 0) -> None:
        if resource == 4:
            self.modify_other_keys = min(level, 2)

    # Effects

    def bell(self, *args: Any) -> None:
        if not self.effects or self.effects[-1] is not _BELL:
            self.effects.append(_BELL)

    def set_title(self, param: str) -> None:
        self.title = one_line(param)
        self.effects.append(Title(self.title))

    def push_title(self) -> None:
        self.titles = (*self.titles[-_DEEPEST_STACK:], self.title)

    def pop_title(self) -> None:
        if self.titles:
            self.set_title(self.titles[-1])
            self.titles = self.titles[:-1]

    def write_process_input(self, data: str) -> None:
        self.effects.append(QueryReply(data.encode()))

    def report_device_attributes(self, mode: int = 0, **kwargs: bool) -> None:
        if mode == 0:
            self.write_process_input("\x1b[?62;22;52c")  # A VT220 with colour and a clipboard.

    def report_device_status(self, mode: int = 0, prefix: str = "") -> None:
        if mode == 5 and not prefix:
            self.write_process_input("\x1b[0n")
        elif mode == 6:
            y = self.at.y - (self.top if modes.ORIGIN in self.mode else 0)
            self.write_process_input(f"\x1b[{prefix}{y + 1};{min(self.at.x + 1, self.columns)}R")


def _colour_name(colour: Colour | None) -> str:
    if colour is None:
        return "default"
    if not isinstance(colour, int):
        return bytes(colour).hex()
    if colour < 16:
        return graphics.FG_ANSI[30 + colour] if colour < 8 else graphics.FG_AIXTERM[82 + colour]
    return graphics.FG_BG_256[colour]


@lru_cache(maxsize=1024)
def _char(cell: str, cell_style: str) -> Char:
    look = style.look_of(cell_style)
    return Char(
        cell,
        _colour_name(look.foreground),
        _colour_name(look.background),
        bold=style.BOLD in look.flags,
        italics=style.ITALIC in look.flags,
        underscore=look.underline > 0,
        strikethrough=style.STRIKE in look.flags,
        reverse=style.REVERSE in look.flags,
        blink=style.BLINK in look.flags,
    )
