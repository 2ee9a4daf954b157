"""A text field: urwid's Edit, worked by the keymap's `edit` mode."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from termdeck.core.errors import TermdeckError
from termdeck.core.text import visible
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.toolkit import urwid

TEXT_LIMIT = 100_000
_LAID_OUT_WHOLE = 2000
"""Of a longer text only the part near the cursor is laid out, or each frame would take long."""
_NATIVE = ("left", "right", "backspace", "delete")


class Field:
    def __init__(
        self,
        text: str = "",
        placeholder: str = "",
        multiline: bool = False,
        changed: Callable[[], object] = lambda: None,
    ) -> None:
        self._edit = urwid.Edit(edit_text=visible(text), multiline=multiline)
        self._multiline, self.placeholder, self._changed = multiline, placeholder, changed
        self._width = 40
        self._top = 0
        self._most = 1
        self._part = urwid.Edit(multiline=multiline, wrap="space" if multiline else "clip")
        self._part_start = self._drawn_start = 0
        self.cursor = (0, 0)
        """Within the lines that `lines` gave last."""
        self.goes_on = False
        """There is more text below the lines that were drawn last."""

    @property
    def text(self) -> str:
        return str(self._edit.edit_text)

    @property
    def before_cursor(self) -> str:
        return self.text[: self._edit.edit_pos]

    def replace_before(self, length: int, text: str) -> None:
        """Put `text` in place of that many characters before the cursor."""
        self._replace(self._edit.edit_pos - length, self._edit.edit_pos, visible(text))

    def set_text(self, text: str) -> None:
        self._replace(0, len(self.text), visible(text))

    def show_start(self) -> None:
        self._edit.set_edit_pos(0)

    def insert(self, text: str) -> None:
        if len(self.text) + len(text) > TEXT_LIMIT:
            raise TermdeckError(
                f"a field holds {TEXT_LIMIT:,} characters; give a file's name instead"
            )
        text = visible(text.replace("\r\n", "\n").replace("\r", "\n"))
        if not self._multiline:
            text = text.strip("\n").replace("\n", " ")
        self._replace(self._edit.edit_pos, self._edit.edit_pos, text)

    def move_line(self, key: str) -> bool:
        """Go `up` or `down`. Returns False at the field's edge."""
        if not self._multiline:
            return False
        part = self._near_cursor()
        moved = part.keypress((self._width,), key) is None
        self._edit.set_edit_pos(self._part_start + part.edit_pos)
        return moved

    def handler(self, action: str) -> Handler | None:
        if action in _NATIVE:
            return partial(self._press, action)
        if action == "new-line":
            return partial(self.insert, "\n") if self._multiline else None
        text, at = self.text, self._edit.edit_pos
        start, end = text.rfind("\n", 0, at) + 1, (text + "\n").index("\n", at)
        word_left, word_right = at - _word(text[start:at][::-1]), at + _word(text[at:end])
        moves = {"start": start, "end": end, "word-left": word_left, "word-right": word_right}
        cuts = {
            "delete-word": (word_left, at),
            "delete-to-start": (start, at),
            "delete-to-end": (at, end),
        }
        if action in moves:
            return partial(self._edit.set_edit_pos, moves[action])
        return partial(self._replace, *cuts[action], "") if action in cuts else None

    def lines(self, width: int, most: int = 1) -> list[Line]:
        """At most `most` lines, which hold the cursor."""
        self._width, self._most = max(2, width), most
        if not self.text:
            self.cursor, self.goes_on = (0, 0), False
            return [[("muted", self.placeholder)]]
        canvas = self._near_cursor().render((self._width,), focus=True)
        x, y = canvas.cursor or (0, 0)
        if self._drawn_start != self._part_start:
            self._drawn_start, self._top = self._part_start, y - self.cursor[1]
        self._top = max(0, min(max(self._top, y - most + 1), y, canvas.rows() - most))
        self.cursor = (x, y - self._top)
        self.goes_on = self._top + most < canvas.rows()
        rows = islice(canvas.content(), self._top, self._top + most)
        return [
            [("text", b"".join(run[2] for run in row).decode(errors="replace"))] for row in rows
        ]

    def _near_cursor(self) -> "urwid.Edit":
        """The part to lay out. It begins at the same place until the cursor nears an end."""
        text, at, width, rows = self.text, self._edit.edit_pos, self._width, self._most + 2
        if len(text) <= _LAID_OUT_WHOLE:
            self._part_start, end = 0, len(text)
        else:
            near, good, far = (_rows_before(text, at, n * rows, width) for n in (1, 2, 3))
            if not far <= self._part_start <= near:
                self._part_start = good
            end = max(
                _rows_after(text, self._part_start, 5 * rows, width),
                _rows_after(text, at, rows, width),
            )
        part = self._part
        if part.edit_text != text[self._part_start : end]:
            part.set_edit_text(text[self._part_start : end])
        if part.edit_pos != at - self._part_start:  # Setting it forgets the column to keep to.
            part.set_edit_pos(at - self._part_start)
        return part

    def _press(self, key: str) -> None:
        before = self.text
        self._edit.keypress((self._width,), key)
        if self.text != before:
            self._changed()

    def _replace(self, start: int, end: int, new: str) -> None:
        self._edit.set_edit_text(self.text[:start] + new + self.text[end:])
        self._edit.set_edit_pos(start + len(new))
        self._changed()


def _rows_before(text: str, at: int, rows: int, width: int) -> int:
    """A place about that many rows back: the start of a paragraph, unless that is far off."""
    for _ in range(rows):
        least = max(0, at - width)
        at = max(least, text.rfind("\n", least, at))
    start = text.rfind("\n", 0, at) + 1
    return start if at - start < _LAID_OUT_WHOLE else at


def _rows_after(text: str, at: int, rows: int, width: int) -> int:
    for _ in range(rows):
        at = text.find("\n", at, at + width) + 1 or at + width
    return at


def _word(text: str) -> int:
    """How far it is to the end of the next word."""
    match = re.match(r"\W*\w*", text)
    return match.end() if match else 0
