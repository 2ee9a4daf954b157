"""Results as text for people, and as JSON for programs."""

import json
from collections.abc import Mapping, Sequence

from termdeck.core.text import one_line, visible


def print_json(result: object) -> None:
    if result is not None:
        print(json.dumps(result, indent=2))


def print_result(result: object, columns: Sequence[str] = ()) -> None:
    if isinstance(result, list):
        lines = table(result, columns) if columns else [visible(str(item)) for item in result]
    elif isinstance(result, dict):
        lines = [f"{name}: {_cell(value)}" for name, value in result.items()]
    else:
        lines = [] if result is None else [visible(str(result))]
    if lines:
        print("\n".join(lines), flush=True)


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
        return " ".join(map(_cell, value))
    return "-" if value is None or value == "" else one_line(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from termdeck.ui.text.spans import cells

    return cells(text)
