"""Fit a screen's lines to a new size."""

from termdeck.terminal.history import ScrollbackHistory
from termdeck.terminal.reflow import reflow
from termdeck.terminal.rows import Line

Point = tuple[int, int]


def crop(grid: list[Line], columns: int, lines: int) -> list[Line]:
    for line in grid:
        line.cut(columns)
    return grid[:lines] + [Line() for _ in range(lines - len(grid))]


def refit(
    grid: list[Line],
    history: ScrollbackHistory,
    columns: int,
    lines: int,
    marks: list[Point],
    live: bool,
) -> tuple[list[Line], list[Point]]:
    """Reflow the main screen, trading rows with the scrollback.

    Returns its lines and where the marks went. The last mark is the cursor. On a `live` screen
    it stays in view, even if rows below it are lost: its program redraws from there.
    """
    cursor_x, cursor_y = marks[-1][0], min(marks[-1][1], len(grid) - 1)
    shown = [line.freeze() for line in grid]
    used = max([cursor_y, *(y for y, row in enumerate(shown) if row.text.strip())]) + 1
    above, history.recent = history.recent, []
    rows = above + shown[:used]
    # Only the cursor may stretch its line with blanks.
    points = [(min(x, len(shown[y].cells)), y) if y < used else (0, used - 1) for x, y in marks]
    # The first point follows the screen's top row through the reflow.
    points = [(x, y + len(above)) for x, y in [(0, 0), *points[:-1], (cursor_x, cursor_y)]]
    if columns != history.columns:
        rows, points = reflow(rows, columns, points)
        history.set_columns(columns)
    if used == len(grid):
        # A full screen stays full.
        while len(rows) < lines and history.blocks:
            older = history.take_block().rows(columns)
            rows = older + rows
            points = [(x, y + len(older)) for x, y in points]
        top = max(0, len(rows) - lines)
    else:
        top = max(points[0][1], len(rows) - lines)
    if live:
        top = min(top, points[-1][1])
    for row in rows[:top]:
        history.push(row)
    fitted = [Line(row) for row in rows[top : top + lines]]
    fitted += [Line() for _ in range(lines - len(fitted))]
    return fitted, [(x, max(0, min(y - top, lines - 1))) for x, y in points[1:]]
