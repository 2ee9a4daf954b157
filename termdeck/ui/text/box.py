"""Lines inside a border."""

from collections.abc import Sequence

from termdeck.ui.text.spans import Line, clip, fit, width

ROUND, HEAVY = "╭╮╰╯─│", "┏┓┗┛━┃"


def edge(corners: str, rule: str, role: str, columns: int, left: Line, right: Line) -> Line:
    """A top or bottom edge with a label at either end. The left one gives way."""
    room = columns - 2
    right = [("text", " "), *right, ("text", " ")] if right and width(right) + 8 <= room else []
    left = clip(left, room - width(right) - 2)
    left = [("text", " "), *left, ("text", " ")] if left else []
    gap = room - width(left) - width(right)
    return [(role, corners[0]), *left, (role, rule * gap), *right, (role, corners[1])]


def boxed(title: Line, body: Sequence[Line], columns: int) -> list[Line]:
    """`body` is drawn two cells in from each side."""
    side, role = ROUND[5], "accent"
    return [
        edge(ROUND[:2], ROUND[4], role, columns, title, []),
        *([(role, f"{side} "), *fit(line, columns - 4), (role, f" {side}")] for line in body),
        edge(ROUND[2:4], ROUND[4], role, columns, [], []),
    ]
