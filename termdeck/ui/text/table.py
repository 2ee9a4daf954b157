"""Fit a table into a width."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from termdeck.ui.text.blocks import indented
from termdeck.ui.text.spans import Line, layered, width, wrap

_NARROWEST_COLUMN = 8
_GAP = 3


def table_lines(
    head: Sequence[Line], rows: Sequence[Sequence[Line]], aligns: Sequence[str], columns: int
) -> Iterator[Line]:
    """The widest columns wrap first. When even that fails, each row becomes a list of fields."""
    head = [layered(cell, "strong") for cell in head]
    wanted = [max(2, *map(width, cells)) for cells in zip(head, *rows, strict=False)]
    widths = _shared(wanted, columns - _GAP * (len(wanted) - 1))
    if any(got < min(want, _NARROWEST_COLUMN) for got, want in zip(widths, wanted, strict=True)):
        yield from _as_fields(head, rows, columns)
        return
    rule: Line = [("border", "─┼─".join("─" * size for size in widths))]
    yield from _row(head, widths, aligns)
    for index, row in enumerate(rows):
        if index == 0 or widths != wanted:
            yield rule
        yield from _row(row, widths, aligns)


def _shared(wanted: Sequence[int], room: int) -> list[int]:
    widths = list(wanted)
    narrowest_first = sorted(range(len(wanted)), key=wanted.__getitem__)
    for served, column in enumerate(narrowest_first):
        widths[column] = min(wanted[column], room // (len(wanted) - served))
        room -= widths[column]
    return widths


def _row(cells: Sequence[Line], widths: Sequence[int], aligns: Sequence[str]) -> Iterator[Line]:
    wrapped = (wrap(cell, size) for cell, size in zip(cells, widths, strict=False))
    for pieces in zip_longest(*wrapped):
        line: Line = []
        for piece, size, align in zip(pieces, widths, aligns, strict=False):
            spare = size - width(piece or [])
            before = {"right": spare, "center": spare // 2}.get(align, 0)
            line += [("border", " │ ")] if line else []
            line += [("text", " " * before), *(piece or []), ("text", " " * (spare - before))]
        yield line


def _as_fields(
    head: Sequence[Line], rows: Sequence[Sequence[Line]], columns: int
) -> Iterator[Line]:
    for index, row in enumerate(rows or [[[]] * len(head)]):
        if index:
            yield []
        for name, cell in zip(head, row, strict=False):
            field = wrap([*name, ("muted", ": "), *cell], columns - 2)
            yield from indented(field, ("border", "│ "), ("border", "│ "))
