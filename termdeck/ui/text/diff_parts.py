"""Read a unified diff, whether git or an agent wrote it, into names, notes and numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.hunks import EXCERPT_MARK
from termdeck.workspace.pacing import paced

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_FILE_HEADER = re.compile(r"\n--- [^\n]*\n\+\+\+ [^\n]*(?=\n[-+@ ])")
_NOISE = ("index ", "Index: ", "=====", "similarity index ", "rename to ", "copy to ")
_RETURNS = ("\r", "␍")
"""A checkpoint's patch comes with its control characters made visible."""


@dataclass(eq=False, slots=True)
class DiffLine:
    sign: str
    old: int
    new: int
    """Its numbers on the two sides; 0 where it has none."""
    text: str
    lacks_newline: bool = False
    partner: "DiffLine | None" = None
    """The line that it replaces, or that replaces it."""


@dataclass(frozen=True)
class FileName:
    path: str


@dataclass(frozen=True)
class DiffNote:
    """What a diff says besides its lines, such as that a file is binary."""

    text: str


@dataclass
class HunkLines:
    path: str
    old: range = range(0)
    new: range = range(0)
    """The lines that its header promises. Some agents write no header."""
    context: str = ""
    """What git found above it, such as a function's first line."""
    starts_hunk: bool = False
    """It is not the rest of a long hunk, and has a header."""
    lines: list[DiffLine] = field(default_factory=list)
    is_placed: bool = False
    """Its numbers are those of its file, so they may be shown."""

    @property
    def digits(self) -> int:
        return max(3, len(str(max(self.old.stop, self.new.stop))))


DiffPart = FileName | DiffNote | HunkLines


def diff_parts(diff: str, most_lines: int | None = None) -> Iterator[DiffPart]:
    """Lazy. A hunk of over `most_lines` comes in pieces."""
    hunk, old, new = HunkLines(""), iter(range(0)), iter(range(0))
    left, named_by_git, old_name = 0, False, ""
    for line, following in paced(_with_following(diff)):
        sign = line[:1] if line not in ("", "\r") else " "
        starts_file = line.startswith("--- ") and following.startswith("+++ ")
        if sign == "\\" and hunk.lines:
            hunk.lines[-1].lacks_newline = True
            continue
        if sign in " +-" and (left or not (starts_file or old_name)):
            if len(hunk.lines) == most_lines:
                yield _finished(hunk)
                hunk = HunkLines(hunk.path, hunk.old, hunk.new, is_placed=hunk.is_placed)
            numbers = (next(old, 0) if sign != "+" else 0, next(new, 0) if sign != "-" else 0)
            left -= sum(map(bool, numbers))
            hunk.lines.append(DiffLine(sign, *numbers, line[1:]))
            continue
        if hunk.lines or hunk.starts_hunk:
            yield _finished(hunk)
        line, hunk = line.removesuffix("\r"), HunkLines(hunk.path)
        if line.startswith("diff --git "):
            name = line.rpartition(" b/")[2] if " b/" in line else line.removeprefix("diff --git ")
            hunk.path, named_by_git = name, True
            yield FileName(name)
        elif starts_file:
            old_name = line
        elif old_name:
            if not named_by_git:
                hunk.path = _file_name(old_name, line)
                yield FileName(hunk.path)
            old_name, named_by_git = "", False
        elif line.startswith("@@"):
            hunk, named_by_git = _opened(hunk.path, line), False
        elif not line.startswith(_NOISE):
            yield DiffNote(re.sub("^rename from ", "Renamed from ", line))
        old, new, left = iter(hunk.old), iter(hunk.new), len(hunk.old) + len(hunk.new)
    if hunk.lines or hunk.starts_hunk:
        yield _finished(hunk)


def diff_counts(diff: str) -> tuple[int, int]:
    """The lines added and removed."""
    text = "\n" + diff
    headers = sum(not _in_hunk(text, found.start()) for found in _FILE_HEADER.finditer(text))
    return text.count("\n+") - headers, text.count("\n-") - headers


def _in_hunk(text: str, at: int) -> bool:
    """Whether a numbered hunk still has old lines to come there."""
    start = text.rfind("\n@@ -", 0, at) + 1
    if not (start and (found := _HUNK.match(text, start))):
        return False
    seen = sum(text.count(f"\n{sign}", start, at) for sign in " -")
    return seen < int(found[2] or 1)


def _with_following(diff: str) -> Iterator[tuple[str, str]]:
    previous = None
    for found in re.finditer(r"[^\n]*\n|[^\n]+", diff):
        line = found[0].removesuffix("\n")
        if previous is not None:
            yield previous, line
        previous = line
    if previous is not None:
        yield previous, ""


def _opened(path: str, header: str) -> HunkLines:
    found = _HUNK.match(header)
    if found is None:
        return HunkLines(path, context=header.strip("@ "), starts_hunk=True)
    old, old_size, new, new_size = (int(number or 1) for number in found.groups()[:4])
    # An empty side starts at 0, which is no line's number.
    old, new = max(1, old), max(1, new)
    sides = range(old, old + old_size), range(new, new + new_size)
    is_placed = found[5] != EXCERPT_MARK
    return HunkLines(path, *sides, found[5] if is_placed else "", True, is_placed=is_placed)


def _finished(hunk: HunkLines) -> HunkLines:
    """Carriage returns stay in view only where some lines lack one: that may be the change."""
    ended = [line for line in hunk.lines if not line.lacks_newline]
    if len(ended) > 1 and all(line.text.endswith(_RETURNS) for line in ended):
        for line in ended:
            line.text = line.text[:-1]
    return hunk


def _file_name(old_line: str, new_line: str) -> str:
    old, new = (re.sub(r"\s+\d{4}-\d\d-\d\d .*", "", x[4:]).strip() for x in (old_line, new_line))
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")) and old != new:
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    return old if new == "/dev/null" else new
