"""A unified diff as lines to draw: numbered, tinted, highlighted, and with changed words marked."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from termdeck.core.dataclass import dataclass
from termdeck.core.text import visible
from termdeck.ui.text.blocks import TAB_SIZE
from termdeck.ui.text.changed_words import LinePair, changed_stretches, paired
from termdeck.ui.text.diff_parts import DiffLine, DiffNote, FileName, HunkLines, diff_parts
from termdeck.ui.text.highlight import highlight
from termdeck.ui.text.spans import Line, cells, clip, fit, head, plain, wrap
from termdeck.workspace.pacing import paced

SIDE_BY_SIDE_FROM = 130
PIECE_LINES = 300
"""A long hunk is coloured in pieces, so that its start shows at once."""

_KINDS = {"+": "added", "-": "removed"}
_TWO_NUMBERS_FROM = 60
_ONE_NUMBER_FROM = 30
_CONFLICT_MARKER = re.compile(r"(<{7}|\|{7}|>{7}) |={7}$")
_NO_NEWLINE = "No newline at end of file"

Coloured = Mapping[DiffLine, Line]


def diff_lines(diff: str, columns: int, names: bool = True, split: bool = True) -> Iterator[Line]:
    """Lazy. With `names`, each file's name heads its changes.

    With `split`, the old and the new stand side by side where there is room.
    """
    for index, line in enumerate(_lines(diff, columns, names, split)):
        if index or line:
            yield clip(line, columns)


def _lines(diff: str, columns: int, names: bool, split: bool) -> Iterator[Line]:
    follows_hunk = False
    for part in diff_parts(diff, PIECE_LINES):
        if isinstance(part, FileName):
            if not names:
                continue  # Two edits of one file then have a gap between them, as hunks do.
            yield []
            yield from wrap([("strong", shown_text(part.path))], columns)
        elif isinstance(part, DiffNote):
            yield from note_rows(part, columns)
        else:
            if part.starts_hunk and (follows_hunk or part.context):
                yield gap_row(part, columns)
            pairs, colours = list(paired(part.lines)), coloured(part.lines, part.path)
            shape = DiffShape(columns, part.digits if part.is_placed else 0)
            if split and columns >= SIDE_BY_SIDE_FROM and part.old and part.new:
                yield from (row for pair in pairs for row in shape.pair_rows(pair, colours))
            else:
                yield from (row for line in part.lines for row in shape.rows(line, colours))
        follows_hunk = isinstance(part, HunkLines)


def shown_text(text: str) -> str:
    return visible(text).expandtabs(TAB_SIZE)


def note_rows(note: DiffNote, columns: int) -> Iterator[Line]:
    return wrap([("muted", shown_text(note.text))], columns)


def gap_row(hunk: HunkLines, columns: int) -> Line:
    """What stands for the lines that are left out above a hunk."""
    label = f"{'⋯':>{hunk.digits}} {shown_text(hunk.context)}".rstrip()
    return clip([("muted", label)], columns)


def coloured(lines: Sequence[DiffLine], path: str) -> Coloured:
    """The spans of each line's text. Each side is highlighted by itself, as the code that it is."""
    colours: dict[DiffLine, Line] = {}
    for signs in (" -", " +"):
        side = [line for line in lines if line.sign in signs]
        marked = [_with_edges(line) for line in paced(side)]
        # With an empty base, each role begins with a space, ready to follow the line's own.
        syntax = highlight([text for text, _ in marked], path if side else "", "")
        for line, (_, edges), spans in zip(side, marked, syntax, strict=True):
            base, word = _role(line, "line"), _role(line, "word")
            if line.sign in _KINDS:
                spans = _on_a_tint(spans)
            colours[line] = [
                (f"{base}{role} {word}" if at % 2 else f"{base}{role}", text)
                for at, piece in enumerate(_cut(spans, edges))
                for role, text in piece
            ]
    return colours


def _on_a_tint(spans: Line) -> Line:
    """A comment's muted colour cannot be read there, and a conflict's markers have to stand out."""
    if _CONFLICT_MARKER.match(text := plain(spans)):
        return [(" warning strong", text)]
    return [(role.replace("comment", "emphasis"), text) for role, text in spans]


def _role(line: DiffLine, part: str) -> str:
    return f"{_KINDS[line.sign]}-{part}" if line.sign in _KINDS else "text"


def _with_edges(line: DiffLine) -> tuple[str, list[int]]:
    """Its text as it is shown, and where the changed words start and end in that."""
    text, edges = shown_text(line.text), []
    for start, end in changed_stretches(line):
        edges += [len(shown_text(line.text[:at])) for at in (start, end)]
        # A tab that has come or gone would look like the spaces that took its place.
        for at in (at for at in range(start, end) if line.text[at] == "\t"):
            column = len(shown_text(line.text[:at]))
            text = f"{text[:column]}→{text[column + 1 :]}"
    return text, edges


def _cut(spans: Line, edges: Iterable[int]) -> Iterator[Line]:
    """The spans up to each of the offsets `edges`, and then the rest."""
    rest, role, text, at, used = iter(spans), "", "", 0, 0
    for edge in edges:
        piece: Line = []
        while at < edge:
            if used == len(text):
                (role, text), used = next(rest), 0
            size = min(len(text) - used, edge - at)
            piece.append((role, text[used : used + size]))
            at, used = at + size, used + size
        yield piece
    yield [(role, text[used:]), *rest] if used < len(text) else list(rest)


def _breaks(text: str, columns: int) -> Iterator[int]:
    """Where to fold a long line: after a space if one is near. Unlike `wrap`, it drops none."""
    at = 0
    while True:
        # A bounded slice keeps a huge line linear; marks rarely run past four to a cell.
        size = len(head(text[at : at + 4 * columns + 16], columns)) or 1
        if at + size >= len(text):
            return
        space = text.rfind(" ", at + size * 2 // 3, at + size)
        at = space + 1 if space >= 0 else at + size
        yield at


@dataclass(frozen=True)
class DiffShape:
    """How lines are set in a width. Their rows are the same in number with or without colours."""

    columns: int
    digits: int
    """The width of a line's number, or 0 if the diff has no numbers."""

    @property
    def left_columns(self) -> int:
        return (self.columns - 1) // 2

    def rows(self, line: DiffLine, colours: Coloured) -> Iterator[Line]:
        numbers: tuple[int, ...] = (line.old, line.new)
        if self.columns < _TWO_NUMBERS_FROM:
            numbers = (line.new or line.old,) if self.columns >= _ONE_NUMBER_FROM else ()
        return self._rows(line, colours, numbers, self.columns)

    def side_rows(self, pair: LinePair, colours: Coloured) -> Iterator[tuple[Line, Line]]:
        (old, new), left = pair, self.left_columns
        return zip_longest(
            self._rows(old, colours, (old.old,), left) if old else (),
            self._rows(new, colours, (new.new,), left) if new else (),
            fillvalue=[],
        )

    def pair_rows(self, pair: LinePair, colours: Coloured) -> Iterator[Line]:
        for old, new in self.side_rows(pair, colours):
            yield [*fit(old, self.left_columns), ("border", "│"), *new]

    def _rows(
        self, line: DiffLine, colours: Coloured, numbers: tuple[int, ...], columns: int
    ) -> Iterator[Line]:
        base, is_change = _role(line, "line"), line.sign in _KINDS
        gutter = "".join(f"{number or '':>{self.digits}} " for number in numbers if self.digits)
        edge = _role(line, "number") if is_change else "muted"
        lead = [(edge, gutter), (f"{edge} strong", line.sign), (base, " ")]
        room = max(2, columns - cells(gutter) - 2)
        spans = colours.get(line) or [(base, shown_text(line.text))]
        for row in _cut(spans, _breaks(plain(spans), room)):
            yield fit([*lead, *row], columns, (base, " ")) if is_change else [*lead, *row]
            lead = [(edge, " " * (len(gutter) + 1)), (base, " ")]
        if line.lacks_newline:
            yield clip([("text", " " * (len(gutter) + 2)), ("quote", _NO_NEWLINE)], columns)
