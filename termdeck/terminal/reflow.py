"""Wrap rows again at another width."""

from collections.abc import Iterator, Sequence
from itertools import chain

from termdeck.terminal.rows import Row, make_row
from termdeck.terminal.widths import row_spans

# All that a line's height depends on. It is the line's length or, if it has wide characters,
# one byte for each cell, which is zero for their right halves.
Shape = int | bytes


def written_length(cells: Sequence[str]) -> int:
    """The length without trailing blanks, which must not wrap onto a row of their own."""
    text = "".join(cells)
    blanks = len(text) - len(text.rstrip(" "))
    return len(cells) - blanks


def shape_of(cells: Sequence[str], length: int) -> Shape:
    return bytes(map(bool, cells[:length])) if "" in cells else length


def height_of(shape: Shape, columns: int) -> int:
    if isinstance(shape, int):
        return -(-shape // columns) or 1
    return 1 if len(shape) <= columns else len(list(row_spans(shape, len(shape), columns)))


def line_spans(rows: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """The rows that make up each line that a program printed."""
    start = 0
    for end, row in enumerate(rows, 1):
        if not row.wrapped or end == len(rows):
            yield start, end
            start = end


def joined_shape(parts: Sequence[Sequence[str]]) -> Shape:
    """The shape of a line, from its rows' cells. A string stands for narrow cells."""
    texts = [part for part in parts if isinstance(part, str)]
    if len(texts) == len(parts):
        return len("".join(texts).rstrip(" "))
    cells = [*chain.from_iterable(parts)]
    return shape_of(cells, written_length(cells))


def reflow(
    rows: Sequence[Row], columns: int, marks: Sequence[tuple[int, int]] = ()
) -> tuple[list[Row], list[tuple[int, int]]]:
    """The rows at this width, and where each marked `(x, y)` went."""
    result: list[Row] = []
    moved = list(marks)
    for first, last in line_spans(rows):
        cells: list[str] = []
        styles: list[str] = []
        offsets = {}
        prompts = []
        for y in range(first, last):
            if rows[y].prompt:
                prompts.append(len(cells))
            offsets.update({n: len(cells) + x for n, (x, at) in enumerate(marks) if at == y})
            cells += rows[y].cells
            styles += rows[y].styles
        if last - first == 1 and len(cells) <= columns and not offsets:
            result.append(rows[first])
            continue
        length = max([written_length(cells), *offsets.values()])
        styles += [""] * (length - len(cells))
        cells += " " * (length - len(cells))
        for start, end in row_spans(cells, length, columns):
            for n, offset in offsets.items():
                if offset >= start:
                    moved[n] = min(offset - start, columns), len(result)
            stop = end if end < length else max(end, start + columns)
            wrapped = end < length or rows[last - 1].wrapped
            prompt = any(start <= at and (at < end or end >= length) for at in prompts)
            result.append(make_row(cells[start:stop], styles[start:stop], wrapped, prompt))
    return result, moved
