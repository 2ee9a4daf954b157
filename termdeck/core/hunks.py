"""Lines as git counts them, and which of them a diff with no context changes."""

import re

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)

EXCERPT_MARK = "…"
"""It ends a hunk's header if the numbers count from the start of an excerpt, not of the file."""


def git_lines(text: bytes) -> list[bytes]:
    """Only a line feed ends one, and it stays."""
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def changed_spans(diff: bytes) -> list[tuple[slice, slice]]:
    """For each hunk, its old lines and its new ones."""
    return [(_span(*numbers[:2]), _span(*numbers[2:])) for numbers in _HUNK.findall(diff)]


def _span(first: bytes, count: bytes) -> slice:
    """A hunk counts from 1, but an empty side is named by the line before it."""
    length = int(count or 1)
    start = int(first) - 1 if length else int(first)
    return slice(start, start + length)
