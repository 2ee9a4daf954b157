"""Bytes that bring another terminal of the same size to this one's state.

After them, that terminal can be given the program's further output as it is. The scrollback is
left out.
"""

from collections.abc import Sequence

from termdeck.terminal import modes
from termdeck.terminal.colours import Depth
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.painter import Painter
from termdeck.terminal.rows import Row
from termdeck.terminal.screen import SavedCursor
from termdeck.terminal.style import link_of, look_of

_ORIGIN = "\x1b[?6h"
_PLAIN = "\x1b[?6l\x1b(B\x1b)B\x0f\x1b[m\x1b]8;;\x1b\\"


def repaint(terminal: Terminal) -> bytes:
    terminal.screen.catch_up()
    state = terminal.snapshot()
    now = state.settings
    out = ["\x1bc\x1b[3g", *(f"\x1b[{x + 1}G\x1bH" for x in now.tabstops if x < now.columns)]
    main, second = map(_buffer_state, now.saved_cursors, now.keyboards)
    if state.covered_rows:
        out += [_rows(state.covered_rows, now.columns), main, "\x1b[?47h", second]
    else:
        out += ["\x1b[?47h", second, "\x1b[?47l", main]
    out.append(_rows(state.rows, now.columns))
    origin = modes.ORIGIN in now.modes
    out += [f"\x1b[{now.top + 1};{now.bottom + 1}r", _ORIGIN if origin else ""]
    y = now.y - now.top if origin else now.y
    out.append(_cursor(now.x, y, state.rows[now.y], now.columns))
    changed = (modes.DEFAULT ^ set(now.modes)) - {modes.ORIGIN}
    out += (_switch(mode, mode in now.modes) for mode in sorted(changed))
    out.append(_pen(now.pen, now.designated, now.charset))
    if now.cursor_shape:
        out.append(f"\x1b[{now.cursor_shape} q")
    if now.modify_other_keys:
        out.append(f"\x1b[>4;{now.modify_other_keys}m")
    if now.title:
        out.append(f"\x1b]2;{now.title}\x1b\\")
    # The program's next bytes may finish a sequence or a character that these begin.
    return "".join(out).encode(errors="replace") + state.pending


def _paint(row: Row, start: int, columns: int) -> str:
    return Painter(Depth.TRUE).paint(row, start, columns - start, start).decode()


def _rows(rows: Sequence[Row], columns: int) -> str:
    return "".join(f"\x1b[{y}H{_paint(row, 0, columns)}" for y, row in enumerate(rows, 1))


def _cursor(x: int, y: int, row: Row, columns: int) -> str:
    if x < columns:
        return f"\x1b[{y + 1};{x + 1}H"
    # Only writing the last cell leaves a terminal about to wrap.
    ends_wide = len(row.cells) == columns and not row.cells[-1]
    last = columns - 2 if ends_wide else columns - 1
    return f"\x1b[{y + 1};{last + 1}H{_paint(row, last, columns)}"


def _buffer_state(cursor: SavedCursor, keyboard: Sequence[int]) -> str:
    """Set the keyboard flags and the saved cursor, which are separate for the two screens."""
    first, *pushed = keyboard
    keys = (f"\x1b[={first}u" if first else "") + "".join(f"\x1b[>{flags}u" for flags in pushed)
    place = (_ORIGIN if cursor.origin else "") + f"\x1b[{cursor.y + 1};{cursor.x + 1}H"
    return f"{keys}{place}{_pen(cursor.pen, cursor.designated, cursor.charset)}\x1b7{_PLAIN}"


def _pen(style: str, designated: str, charset: int) -> str:
    link = f"\x1b]8;{link_of(style)}\x1b\\" if link_of(style) else ""
    sets = f"\x1b({designated[0]}\x1b){designated[1]}" + ("\x0e" if charset else "")
    return f"\x1b[m\x1b[{look_of(style).sgr()}m{link}{sets}"


def _switch(mode: int, on: bool) -> str:
    number = f"?{mode >> 5}" if mode >= modes.private(1) else mode
    return f"\x1b[{number}{'h' if on else 'l'}"
