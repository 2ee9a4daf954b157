"""Find the paths, URLs and hashes in some rows of a screen. It asks the disk, so it blocks."""

import os
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from termdeck.terminal.reflow import line_spans
from termdeck.terminal.rows import Row
from termdeck.terminal.style import link_of
from termdeck.ui.terminal_text import Match, PrintedLine
from termdeck.workspace.files.references import references
from termdeck.workspace.pacing import paced

_URL = re.compile(
    r"\b(?:[a-z][a-z0-9+.-]{1,20}://|mailto:|git@(?=[\w.-]+:)|(?:localhost|127\.0\.0\.1):(?=\d))"
    r"""[^\s"`<>\u2500-\u257f\u3000-\u303f\uff00-\uffef]+""",
    re.IGNORECASE,
)
_HASH = re.compile(
    r"(?<![\w-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?=[a-f]*\d)[0-9a-f]{7,128}|0x[0-9a-f]{6,})(?![\w-])",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(["'`])([^"'`]{1,400})\1""")
_NAME = re.compile(r"(?:[\w.~/@+%$#-]|\\ |\[\w+\](?=[/.])|(?<=/)\(\w+\)(?=/))+")
# `and/or`, `1/2` and a date are no paths, unless the disk says that they are.
_LIKE_A_PATH = re.compile(r"(?:~|\.\.?)/.+|/[^/]+/.+|.+/.*\.[A-Za-z]\w{0,7}")
_LIKE_A_FILE = re.compile(r"[\w-]{2,}(?:\.[\w-]+)*\.[A-Za-z]\w{0,7}")
_LIKE_A_REFERENCE = re.compile(
    r'File "([^"]{1,400})", line (\d{1,9})|(?<![\w./~@+-])([\w./~@+-]{0,400}[A-Za-z]\d?):(\d{1,9})'
)
_CLOSERS = {")": "(", "]": "[", "}": "{"}


class TargetKind(Enum):
    URL = auto()
    PATH = auto()
    HASH = auto()


class ScreenTarget(NamedTuple):
    kind: TargetKind
    text: str
    """What a copy takes. For a link it is the address, and not the words that are shown."""
    place: Match
    path: Path | None = None
    """The file or folder that it names, if that exists."""
    line: int = 0


def targets_in(rows: Sequence[Row], folders: Sequence[Path]) -> list[ScreenTarget]:
    """The targets from the top down. A relative path may be in any of `folders`.

    With no folder, the rows are another machine's. No disk is asked then, and whatever looks like a
    path counts as one.
    """
    targets = []
    for first, end in paced(line_spans(rows)):
        line = PrintedLine.joining(rows[first:end], first)
        taken: set[int] = set()
        found, spans = [], []
        for (start, stop), kind, text, path, number in _candidates(line, folders):
            if start < stop and taken.isdisjoint(range(start, stop)):
                taken.update(range(start, stop))
                found.append((kind, text, path, number))
                spans.append((start, stop))
        for (kind, text, path, number), place in zip(found, line.matches(spans), strict=True):
            targets.append(ScreenTarget(kind, text, place, path, number))
    return sorted(targets, key=lambda target: target.place)


_Candidate = tuple[tuple[int, int], TargetKind, str, Path | None, int]


def _candidates(line: PrintedLine, folders: Sequence[Path]) -> Iterator[_Candidate]:
    """The surest come first, and win where two overlap."""
    text = line.text
    for span, address in _links(line):
        yield span, TargetKind.URL, address, _file_of(address) if folders else None, 0
    for found in _URL.finditer(text):
        url = _trimmed(found[0])
        file = _file_of(url) if folders else None
        yield (found.start(), found.start() + len(url)), TargetKind.URL, url, file, 0
    for found in () if folders else _LIKE_A_REFERENCE.finditer(text):
        name, number = found[1] or found[3], found[2] or found[4]
        span = (found.start(1 if found[1] else 3), found.end())
        yield span, TargetKind.PATH, f"{name}:{number}", None, int(number)
    for one in references(text, folders) if folders else ():
        shown = text[one.start : one.end].replace('", line ', ":").replace("#L", ":")
        shown = re.sub(r"\((?=\d+$)", ":", shown)
        yield (one.start, one.end), TargetKind.PATH, shown, one.path, one.line
    for found in _QUOTED.finditer(text):
        if " " in found[2].strip() and (path := _existing(found[2], folders)):
            yield found.span(2), TargetKind.PATH, found[2], path, 0
    for found in _NAME.finditer(text):
        name, start = found[0].rstrip("."), found.start()
        path = _existing(name, folders)
        # A diff puts `a/` and `b/` before its paths, and a prompt puts `@`.
        if not path and (lead := re.match("[ab]/|@", name)):
            path = _existing(name[lead.end() :], folders)
            name, start = (name[lead.end() :], start + lead.end()) if path else (name, start)
        if path or _LIKE_A_PATH.fullmatch(name) or (not folders and _LIKE_A_FILE.fullmatch(name)):
            yield (start, start + len(name)), TargetKind.PATH, name, path, 0
    for found in _HASH.finditer(text):
        yield found.span(), TargetKind.HASH, found[0], None, 0


def _links(line: PrintedLine) -> Iterator[tuple[tuple[int, int], str]]:
    """OSC 8 links, as spans of the line's text."""
    cells = (pair for row in line.rows for pair in zip(row.cells, row.styles, strict=True))
    start = 0
    for link, run in groupby(cells, lambda pair: link_of(pair[1])):
        end = start + sum(len(cell) for cell, _ in run)
        if link:
            yield (start, min(end, len(line.text))), link.partition(";")[2]
        start = end


def _trimmed(url: str) -> str:
    """Without the sentence's punctuation, or a bracket that was opened before it."""
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    for index, char in enumerate(url):
        if char in depth:
            depth[char] += 1
        elif char in _CLOSERS:
            depth[_CLOSERS[char]] -= 1
            if depth[_CLOSERS[char]] < 0:
                url = url[:index]
                break
    return url.rstrip(".,;:!?'*…”’")


def path_in(url: str) -> str:
    """Empty unless it is a `file://` address."""
    found = re.match("file://[^/]*(/[^?#]*)", url)
    return unquote(found[1]) if found else ""


def _file_of(url: str) -> Path | None:
    return _existing(path_in(url), [Path("/")])


def _existing(name: str, folders: Sequence[Path]) -> Path | None:
    if not (folders and name.strip("./~")):
        return None
    name = name.replace("\\ ", " ")
    name = os.path.expanduser(name) if name.startswith("~/") else name
    places = (folder / name for folder in folders)
    return next((Path(os.path.realpath(path)) for path in places if os.path.exists(path)), None)
