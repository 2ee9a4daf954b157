"""Find the places that a text names, as `path:line` or in a Python traceback's way."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

_LONGEST = 400
_MOST_WORDS = 4
_NUMBER = re.compile(r'(?::|#L|\(|", line )(\d{1,9})\b')
# A name may follow these, as well as arrows and the lines of a box.
_OPENERS = r"""\s"'`(\[<>{=:,@*|“‘«「（，：\u2190-\u21ff\u2500-\u257f"""
_START = re.compile(rf"(?:^|(?<=[{_OPENERS}]))(?=\S)")


class Reference(NamedTuple):
    path: Path
    line: int
    start: int
    end: int
    """`start` and `end` are offsets in the text."""


def references(text: str, folders: Sequence[Path]) -> Iterator[Reference]:
    """The references in `text` to files that exist, relative to any of `folders`."""
    for number in _NUMBER.finditer(text):
        first = max(text.rfind("\n", 0, number.start()) + 1, number.start() - _LONGEST)
        before = text[first : number.start()]
        # A name may hold spaces or brackets, so the longest that exists wins.
        for start in [found.start() for found in _START.finditer(before)][-2 * _MOST_WORDS :]:
            if path := _file(before[start:], folders):
                yield Reference(path, int(number[1]), first + start, number.end())
                break


def _file(name: str, folders: Sequence[Path]) -> Path | None:
    if "\0" in name:
        return None
    name = os.path.expanduser(name) if name.startswith("~/") else name
    places = (folder / name for folder in folders)
    return next((Path(os.path.realpath(path)) for path in places if os.path.isfile(path)), None)
