"""One file's patch, read into what a cursor moves over. It is made in a thread."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from termdeck.core.review import LineAnchor, quotable
from termdeck.ui.text.changed_words import LONGEST_COMPARED, LinePair, common_start, paired
from termdeck.ui.text.diff_parts import DiffLine, DiffNote, HunkLines, diff_parts
from termdeck.workspace.pacing import paced

_PIECE_LINES = 150
_BEFORE_DIFFERENCE = 100
_PLAIN_FILE = re.compile(r"(new|deleted) file mode 100644")


class PatchEntry(NamedTuple):
    """One stop of the cursor: a line, two lines that face each other, or a note."""

    hunk: int
    pair: LinePair = (None, None)
    note: DiffNote | None = None
    gap: HunkLines | None = None
    """The hunk that it is the first line of, if lines are left out above that."""


class PatchEntries:
    """Each is made when it is asked for: an object for every line would slow the collector."""

    def __init__(self, is_split: bool) -> None:
        self._is_split = is_split
        self._items: list[DiffLine | DiffNote] = []
        self._hunks: list[int] = []
        self._gaps: dict[int, HunkLines] = {}
        self.index: dict[DiffLine, int] = {}

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, at: int) -> PatchEntry:
        item, hunk = self._items[at], self._hunks[at]
        if isinstance(item, DiffNote):
            return PatchEntry(hunk, note=item)
        other = item if item.sign == " " else item.partner if self._is_split else None
        pair = (item, other) if item.sign == "-" else (other, item)
        return PatchEntry(hunk, pair, gap=self._gaps.get(at))

    def of_hunk(self, hunk: int) -> range:
        return range(bisect_left(self._hunks, hunk), bisect_left(self._hunks, hunk + 1))

    def add_note(self, hunk: int, note: DiffNote) -> None:
        self._items.append(note)
        self._hunks.append(hunk)

    def add_hunk(self, number: int, hunk: HunkLines) -> None:
        if number or hunk.context:
            self._gaps[len(self)] = hunk
        pairs = paired(hunk.lines) if self._is_split else ((line,) for line in hunk.lines)
        for pair in paced(pairs):
            lines = [line for line in pair if line]
            self.index |= dict.fromkeys(lines, len(self))
            self._items.append(lines[0])
            self._hunks.append(number)


class PatchLines:
    def __init__(self, text: str = "") -> None:
        self.text = text
        self.lines: list[DiffLine] = []
        self.index: dict[DiffLine, int] = {}
        self.places: list[int] = []
        """For each line, its number in the changed file; for a removed one, that of the next."""
        self.quotes: list[str] = []
        self.pieces: dict[DiffLine, Sequence[DiffLine]] = {}
        """For each line, those that are highlighted with it."""
        self.entries = {split: PatchEntries(split) for split in (False, True)}
        """Both for one column (False) and for side by side (True)."""
        self.hunks, self.digits, self.has_two_sides = 0, 3, False
        has_lines = "\n@@ " in text
        for part in diff_parts(text):
            if isinstance(part, HunkLines) and part.lines:
                self._add_hunk(part)
            elif isinstance(part, DiffNote) and not (has_lines and _PLAIN_FILE.match(part.text)):
                self._add_note(part)
        if text and not self.entries[False]:
            self._add_note(DiffNote("No line has changed."))

    def _add_note(self, note: DiffNote) -> None:
        for entries in self.entries.values():
            entries.add_note(max(0, self.hunks - 1), note)

    def _add_hunk(self, hunk: HunkLines) -> None:
        lines, place = hunk.lines, hunk.new.start
        for at, line in paced(enumerate(lines)):
            if at % _PIECE_LINES == 0:
                piece = lines[at : at + _PIECE_LINES]
            self.index[line], self.pieces[line] = len(self.lines), piece
            self.lines.append(line)
            self.quotes.append(quotable(line.text))
            self.places.append(line.new or place)
            place = line.new + 1 if line.new else place
        for entries in self.entries.values():
            entries.add_hunk(self.hunks, hunk)
        _shorten([line for line in paced(lines) if len(line.text) > LONGEST_COMPARED])
        self.hunks += 1
        self.digits = max(self.digits, hunk.digits)
        self.has_two_sides |= bool(hunk.old and hunk.new)

    def anchor(self, path: str, span: range) -> LineAnchor:
        """What a comment on the lines at these indexes remembers of them."""
        before, after = range(span.start - 1, -1, -1), range(span.stop, len(self.lines))
        first = self.places[span.start]
        kept = sum(self.lines[at].sign != "-" for at in span)
        quote = tuple(self.lines[at].sign + self.quotes[at] for at in span)
        above, below = self._next_kept(before, first - 1), self._next_kept(after, first + kept)
        return LineAnchor(path, max(1, first), quote, above, below, self.lines[span.start].old)

    def _next_kept(self, indexes: range, number: int) -> str | None:
        at = next((at for at in indexes if self.lines[at].sign != "-"), None)
        return self.quotes[at] if at is not None and self.lines[at].new == number else None

    def find(self, anchor: LineAnchor) -> range | None:
        """The indexes of the lines that `anchor` is about, if this patch has them."""
        signs = " +" if anchor.kept else "-"
        side = [at for at, line in paced(enumerate(self.lines)) if line.sign in signs]
        wanted = anchor
        if not anchor.kept:
            wanted = LineAnchor("", anchor.old_line, tuple(f" {line[1:]}" for line in anchor.quote))
        texts = [self.quotes[at] for at in side]
        numbers = [self.lines[at].new or self.lines[at].old for at in side]
        if (found := wanted.find(texts, numbers)) is None:
            return None
        start = side[found] - next(at for at, line in enumerate(wanted.quote) if line[0] != "-")
        whole = range(max(0, start), min(len(self.lines), start + len(anchor.quote)))
        if tuple(self.lines[at].sign + self.quotes[at] for at in whole) == anchor.quote:
            return whole
        return range(side[found], side[found + len(wanted.kept) - 1] + 1)

    def successor(self, before: "PatchLines", line: DiffLine) -> DiffLine | None:
        """What a line of an earlier form of this patch has become, or else the nearest line."""
        at = before.index[line]
        if found := self.find(before.anchor("", range(at, at + 1))):
            return self.lines[found.start]
        # It has changed itself, so count from the line above it, which may have moved too.
        place = before.places[at]
        for above in range(at - 1, max(-1, at - 4), -1):
            if found := self.find(before.anchor("", range(above, above + 1))):
                place += self.places[found.start] - before.places[above]
                break
        at = bisect_left(self.places, place)
        while line.new and at + 1 < len(self.lines) and not self.lines[at].new:
            at += 1
        return self.lines[min(at, len(self.lines) - 1)] if self.lines else None


def _shorten(lines: list[DiffLine]) -> None:
    """Of a line that would fill many screens, keep the part where it starts to differ."""
    starts = [
        max(0, common_start(line.text, line.partner.text) - _BEFORE_DIFFERENCE)
        if line.partner
        else 0
        for line in lines
    ]
    for line, start in zip(lines, starts, strict=True):
        end = start + LONGEST_COMPARED // 4
        before = f"[{start:,} characters]… " if start else ""
        after = f" …[{len(line.text) - end:,} characters]" if end < len(line.text) else ""
        line.text = before + line.text[start:end] + after
