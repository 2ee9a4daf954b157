"""A command's result as plain lines."""

import re
from collections.abc import Mapping, Sequence

from termdeck.core.text import one_line, visible


def result_lines(result: object, columns: Sequence[str] = ()) -> list[str]:
    if isinstance(result, list):
        return table(result, columns) if columns else [visible(str(item)) for item in result]
    if isinstance(result, dict):
        return [f"{one_line(name)}: {_cell(value)}" for name, value in result.items()]
    return [] if result is None else visible(str(result)).split("\n")


def table(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> list[str]:
    """Aligned columns under a heading; no lines at all for no rows."""
    if not rows:
        return []
    grid = [[name.upper().replace("_", " ") for name in columns]]
    grid += [[_cell(row.get(name)) for name in columns] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*grid, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in grid
    ]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " ".join(map(_cell, value)) or "-"
    if value is None or value == "":
        return "-"
    # Bytes that were not UTF-8 leave a mark, or two different names would look the same.
    return one_line(re.sub("[\ud800-\udfff]", "\ufffd", str(value)))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from termdeck.ui.text.spans import cells

    return cells(text)
