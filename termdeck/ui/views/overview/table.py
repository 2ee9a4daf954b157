"""Fit the overview's columns into a width, and draw a row in them."""

from collections.abc import Iterable, Sequence

from termdeck.ui.session_spans import dimmed
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit
from termdeck.ui.views.overview import columns as c
from termdeck.ui.views.overview.columns import AgentRow, Column

Stack = tuple[Column, ...]
"""The columns that stand above each other: one for each line of a row."""

_GUTTER = 3
_GAP = 2
_LEAST_SHARED = 21
"""A task or an activity in less room than this says nothing."""
_LEAST_AIRY = 28
_AMPLE = 36
NARROW = 60
_LEAST_STACKED = 8
"""Rows take two lines only if this many, or all of them, still fit."""

_ONE_LINE: list[Stack] = [
    (one,)
    for one in (
        *(c.STATE, c.PROJECT, c.BRANCH, c.AGENT, c.TASK, c.NOW),
        *(c.LINES, c.CHECK, c.QUEUE, c.AGE, c.CONTEXT, c.COST),
    )
]
_SPARED = (c.CONTEXT, c.AGENT)
"""No row takes a second line for the sake of these."""
_GIVE_WAY = (*_SPARED, c.STATE, c.BRANCH, c.QUEUE, c.COST, c.NOW, c.LINES, c.CHECK, c.AGE)
"""Columns are dropped in this order as the room runs out. The state keeps its shape."""
_AIRY: list[Stack] = [
    (one, c.NOW if one is c.TASK else c.BLANK) for (one,) in _ONE_LINE if one is not c.NOW
]
_TWO_LINES: list[Stack] = [
    (c.STATE, c.AGENT),
    (c.PROJECT, c.BRANCH),
    (c.TASK, c.NOW),
    (c.CHECK, c.BLANK),
    (c.LINES, c.QUEUED),
    (c.AGE, c.COST),
]
_NARROW_TWO_LINES: list[Stack] = [(c.SHAPE, c.BLANK), (c.TASK, c.PROJECT_AND_NOW), (c.AGE, c.LINES)]
_MEASURED = [
    column
    for column in {one for stack in [*_ONE_LINE, *_TWO_LINES, (c.SHAPE,)] for one in stack}
    if column.widest
]


class AgentTable:
    def __init__(self) -> None:
        self._needs = dict.fromkeys(_MEASURED, 0)
        """They only grow, so that the columns stand still while rows come and go."""
        self._laid_out: list[tuple[Stack, int]] = []
        self._width = 0

    @property
    def row_height(self) -> int:
        return len(self._laid_out[0][0]) if self._laid_out else 1

    def measure(self, rows: Iterable[AgentRow]) -> None:
        for row in rows:
            for column, need in self._needs.items():
                if need < column.widest:
                    size = spans.width(column.cell(row, column.widest))
                    self._needs[column] = min(column.widest, max(need, size))

    def lay_out(self, width: int, lines: int, count: int) -> None:
        """For `count` rows in so many `lines`."""
        self._width = width
        stacks = self._choose(width, lines, count)
        shared = max(1, self._shared(stacks, width))
        self._laid_out = [(one, self._size(one) or shared) for one in stacks]

    def _choose(self, width: int, lines: int, count: int) -> list[Stack]:
        """If there are lines to spare, a row takes two rather than cut texts or drop a column."""
        stacks, airy = self._used(_ONE_LINE), self._used(_AIRY)
        is_cramped = self._shared(stacks, width) < _AMPLE
        if is_cramped and self._shared(airy, width) >= _LEAST_AIRY and 2 * count <= lines:
            return airy
        for column in _GIVE_WAY:
            if self._shared(stacks, width) >= _LEAST_SHARED:
                break
            if column not in _SPARED and 2 * min(count, _LEAST_STACKED) <= lines:
                return self._two_lines(width)
            stacks = [one for one in stacks if one != (column,)]
            stacks = [(c.SHAPE,), *stacks] if column is c.STATE else stacks
        return stacks

    def _two_lines(self, width: int) -> list[Stack]:
        if width < NARROW:
            return _NARROW_TWO_LINES
        stacks = self._used(_TWO_LINES)
        is_cramped = self._shared(stacks, width) < _LEAST_SHARED
        return [(c.SHAPE, c.BLANK), *stacks[1:]] if is_cramped else stacks

    @property
    def heading_height(self) -> int:
        if self._width < NARROW:
            return 0
        return 2 if any(stack[0] is c.AGE and c.COST in stack for stack, _ in self._laid_out) else 1

    def _used(self, stacks: Sequence[Stack]) -> list[Stack]:
        return [one for one in stacks if one[0] not in (c.CHECK, c.CONTEXT) or self._needs[one[0]]]

    def _size(self, stack: Stack) -> int:
        """0 for one that shares the rest."""
        if not stack[0].widest:
            return 0
        headings = [len(one.heading) for one in stack if self._width >= NARROW]
        return max(1, *headings, *(self._needs[one] for one in stack))

    def _shared(self, stacks: Sequence[Stack], width: int) -> int:
        sizes = [self._size(one) for one in stacks]
        gaps = sum(_gap(one) for one in stacks) - _GAP + 1
        return (width - _GUTTER - sum(sizes) - gaps) // sizes.count(0)

    def heading(self, sorted_by: Column, arrow: str) -> list[Line]:
        lines: list[Line] = [[("text", " " * _GUTTER)] for _ in range(self.row_height)]
        for stack, size in self._laid_out:
            for line, column in zip(lines, stack, strict=True):
                is_sorted = column.order is sorted_by.order
                name = column.heading
                if self.heading_height < len(stack) and stack[-1].heading:
                    name = " · ".join(one.heading for one in stack)
                words = [("heading" if is_sorted else "muted strong", name)]
                after = arrow if is_sorted and column.heading else ""
                line += _aligned(column, words, size) if column.to_the_right else words
                used = size if column.to_the_right else len(name)
                line += fit([("heading", after)], size + _gap(stack) - used)
        return lines[: self.heading_height]

    def lines(self, row: AgentRow, gutters: Sequence[Line]) -> list[Line]:
        lines = [[*fit(gutter, _GUTTER)] for gutter in gutters[: self.row_height]]
        for place, (stack, size) in enumerate(self._laid_out, 1):
            gap = ("text", " " * (_gap(stack) if place < len(self._laid_out) else 0))
            for line, column in zip(lines, stack, strict=True):
                line += [*_aligned(column, dimmed(row.session, column.cell(row, size)), size), gap]
        return [fit(line, self._width) for line in lines]

    def sorting_at(self, x: int, y: int) -> Column | None:
        """What a click there sorts by. `y` counts the lines of the heading."""
        x -= _GUTTER
        for stack, size in self._laid_out:
            if (x := x - size - _gap(stack)) < 0:
                return next((one for one in c.SORTED_BY if one.order is stack[y].order), None)
        return None


def bracket(rows: Sequence[AgentRow], index: int, row_height: int) -> tuple[str, str]:
    """What joins the agents of a comparison, for each line of a row."""

    def comparison(at: int) -> str:
        candidate = rows[at].candidate if 0 <= at < len(rows) else None
        return candidate.comparison if candidate else ""

    own = comparison(index)
    above, below = own and comparison(index - 1) == own, own and comparison(index + 1) == own
    if below:
        return ("│" if above else "╭"), "│"
    if above:
        return ("│" if row_height > 1 else "╰"), "╰"
    return " ", " "


def _gap(stack: Stack) -> int:
    return 1 if stack[0] is c.SHAPE else _GAP


def _aligned(column: Column, line: Line, size: int) -> Line:
    if not column.to_the_right:
        return fit(line, size)
    line = clip(line, size)
    return [("text", " " * (size - spans.width(line))), *line]
