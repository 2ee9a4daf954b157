"""Read the line that the cursor is on, in a program whose input box no rule knows."""

import re

from termdeck.agents.view import ScreenView, width
from termdeck.terminal.style import look_of

_MARK = re.compile(r"[ │┃]{0,4}(?:[>❯›→»]{1,3}|[\w.:/~()-]{1,24} ?[>❯›»]|In \[\d+\]:)(?= |$)")
_RULE = re.compile(r"[─━═▄▀]{10,}")
_BOX_WITHIN_LINES = 12
_REVERSE = 7


def waits_at_prompt(view: ScreenView) -> bool:
    """Whether the cursor stands just behind a mark such as `>`, or in an empty ruled field."""
    rows, (x, y) = view.text.split("\n"), view.cursor
    above, below = rows[y - 1] if y else "", rows[y + 1]
    if x <= 2 and not rows[y].strip() and _RULE.fullmatch(above) and _RULE.fullmatch(below):
        return True
    last = view.row_at(len(view.text.rstrip()))
    drawn = () if view.cursor_shown else range(max(0, last - _BOX_WITHIN_LINES), last + 1)
    return any(_is_empty_prompt(view, rows, number) for number in (y, *drawn))


def _is_empty_prompt(view: ScreenView, rows: list[str], y: int) -> bool:
    if not (mark := _MARK.match(rows[y])):
        return False
    end = width(mark[0])
    if rows[y][mark.end() :].strip(" │┃"):
        # That is a placeholder, unless the rows beside it make it one option of a list.
        option = re.compile(rf"[ │┃]{{{end + 1}}}[^\s│┃]")
        if any(map(option.match, (rows[y - 1] if y else "", rows[y + 1]))):
            return False
    if view.cursor in ((end, y), (end + 1, y)):
        return True
    # A program that hides the cursor draws its own, as one cell in reverse video.
    cells = [_REVERSE in look_of(style).flags for style in view.rows[y].styles[end : end + 3]]
    return not view.cursor_shown and [*cells, False][:3] == [False, True, False]


def before_cursor(view: ScreenView) -> str:
    x, y = view.cursor
    return "".join(view.rows[y].cells[:x]).strip()


def typed_at_prompt(view: ScreenView) -> str | None:
    """What stands between a prompt's mark and the cursor. None if its row has no mark."""
    line = before_cursor(view)
    return line[mark.end() :].strip() if (mark := _MARK.match(line)) else None
