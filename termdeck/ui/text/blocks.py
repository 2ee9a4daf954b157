"""Set blocks of lines: other people's text as it stands, indents, and search marks."""

import re
from collections.abc import Iterable, Iterator

from termdeck.core.text import visible
from termdeck.ui.text.spans import Line, Span, cells, plain, wrap

TAB_SIZE = 4
_LINE = re.compile(r"([^\n]{0,8000})(\n|)")


def safe_lines(text: str) -> Iterator[str]:
    """The lines of `text`, fit for spans. Lazy, and a line of megabytes comes in pieces."""
    for found in _LINE.finditer(text):
        if found[0]:
            line = found[1].removesuffix("\r") if found[2] else found[1]
            yield visible(line).expandtabs(TAB_SIZE)


def verbatim(text: str, role: str, columns: int) -> Iterator[Line]:
    for line in safe_lines(text):
        yield from wrap([(role, line)], columns)


def indented(lines: Iterable[Line], first: Span, rest: Span | None = None) -> Iterator[Line]:
    """`first` before the first line, and `rest` (or as many spaces) before the others."""
    prefix, rest = first, rest or ("text", " " * cells(first[1]))
    for line in lines:
        yield [prefix, *line]
        prefix = rest


def marked(line: Line, pattern: re.Pattern[str]) -> Line:
    """`line` with the role `match` on what `pattern` finds, also across spans."""
    edges = [edge for found in pattern.finditer(plain(line)) for edge in found.span()]
    result: Line = []
    at = passed = 0
    for role, text in line:
        while text:
            while passed < len(edges) and edges[passed] <= at:
                passed += 1
            size = min(len(text), edges[passed] - at) if passed < len(edges) else len(text)
            result.append((f"{role} match" if passed % 2 else role, text[:size]))
            text, at = text[size:], at + size
    return result
