"""Stretches of scrollback, kept as bytes until someone looks at them."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence

from termdeck.terminal.reflow import Shape, height_of, joined_shape, reflow
from termdeck.terminal.rows import Row, make_row, style_runs

# A line counts towards the scrollback's limit as if rows were at least this wide, so that
# squeezing a pane for a moment pushes nothing out.
_NOMINAL_COLUMNS = 200
# The first character of a packed row, by whether the row wraps and whether it has a prompt.
_SIGNS = {(False, False): ".", (True, False): "+", (False, True): "$", (True, True): "&"}
_FLAGS = {sign: flags for flags, sign in _SIGNS.items()}


class HistoryBlock(ABC):
    """Some rows of the scrollback. Its content never changes, so snapshots share it.

    `columns` is the width that it was written at. `weight` is the least number of rows that it
    fills there, which lets the scrollback be trimmed without measuring any block.
    """

    def __init__(self, data: bytes, columns: int, weight: int) -> None:
        self.data = data
        self.columns = columns
        self.weight = weight
        self._shapes: list[Shape] | None = None

    @abstractmethod
    def written_rows(self) -> list[Row]: ...

    @abstractmethod
    def written_height(self) -> int: ...

    @abstractmethod
    def line_shapes(self) -> list[Shape]: ...

    def rows(self, columns: int) -> list[Row]:
        rows = self.written_rows()
        return rows if columns == self.columns else reflow(rows, columns)[0]

    def height(self, columns: int) -> int:
        """The same as `len(self.rows(columns))`, but much faster."""
        if columns == self.columns:
            return self.written_height()
        if self._shapes is None:
            self._shapes = self.line_shapes()
        return sum([height_of(shape, columns) for shape in self._shapes])


class PackedRows(HistoryBlock):
    """Rows that scrolled off the screen, compressed.

    No cell or style holds a control character, so NUL, tab and line feed can serve as separators.
    """

    @classmethod
    def pack(cls, rows: Sequence[Row], columns: int) -> "PackedRows":
        lines = sum([not row.wrapped for row in rows])
        cells = sum([len(row.cells) for row in rows])
        weight = max(lines, cells // max(columns, _NOMINAL_COLUMNS), 1)
        return cls(pack_rows(rows), columns, weight)

    def written_rows(self) -> list[Row]:
        return unpack_rows(self.data)

    def written_height(self) -> int:
        return zlib.decompress(self.data).count(b"\n")

    def line_shapes(self) -> list[Shape]:
        shapes: list[Shape] = []
        parts = []
        records = _records(self.data)
        for number, record in enumerate(records, 1):
            parts.append(_cells(record))
            if not _FLAGS[record[0]][0] or number == len(records):
                shapes.append(joined_shape(parts))
                parts = []
        return shapes


def pack_rows(rows: Sequence[Row]) -> bytes:
    """One line for each row: its sign, its cells, and runs of styles between tabs."""
    records: list[str] = []
    previous = None
    for row in rows:
        # Blank rows are all one object, and often come in long runs.
        if row is previous:
            records.append(records[-1])
            continue
        text, cells, styles, wrapped, prompt = previous = row
        # ASCII has one character in each cell. Other text needs its cells marked off.
        body = text if text.isascii() and len(text) == len(cells) else "\0" + "\0".join(cells)
        runs = "".join([f"\t{style}\t{count}" for style, count in style_runs(styles)])
        records.append(f"{_SIGNS[wrapped, prompt]}{body}{runs}\n")
    return zlib.compress("".join(records).encode(), 1)


def _records(data: bytes) -> list[str]:
    return zlib.decompress(data).decode().split("\n")[:-1]


def _cells(record: str) -> Sequence[str]:
    body = record[1:].partition("\t")[0]
    return body[1:].split("\0") if body.startswith("\0") else body


def unpack_rows(data: bytes) -> list[Row]:
    rows = []
    for record in _records(data):
        runs = record.split("\t")
        styles: list[str] = []
        for style, count in zip(runs[1::2], runs[2::2], strict=True):
            styles += [style] * int(count)
        rows.append(make_row(_cells(record), styles, *_FLAGS[record[0]]))
    return rows
