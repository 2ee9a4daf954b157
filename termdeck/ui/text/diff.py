"""A unified diff as highlighted lines with line numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termdeck.ui.text.blocks import indented, safe_lines
from termdeck.ui.text.highlight import highlight
from termdeck.ui.text.spans import Line, clip, wrap

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_FILE_HEADER = re.compile(r"\n--- [^\n]*\n\+\+\+ [^\n]*(?=\n[-+@ ])")
_NOISE = ("index ", "Index: ", "=====")
_PLAIN_FILE = re.compile(r"\n(?:new|deleted) file mode 100644(?=\n)")
_ROLES = {"+": "added", "-": "removed"}
_NARROWEST_NUMBERED = 30
_GAP = "⋯"
# A long hunk is coloured in pieces, so that its start shows at once.
_PIECE_LINES = 300


@dataclass
class _Hunk:
    """A numbered hunk knows how many lines it has left; some agents write none."""

    old: int = 0
    new: int = 0
    old_left: int = 0
    new_left: int = 0
    rows: list[tuple[str, int, int, str]] = field(default_factory=list)
    """Sign, old and new line number (0 for none), and text."""

    @property
    def is_open(self) -> bool:
        return self.old_left > 0 or self.new_left > 0

    def add(self, sign: str, text: str) -> None:
        in_old, in_new = sign in " -" and self.is_open, sign in " +" and self.is_open
        self.rows.append((sign, self.old if in_old else 0, self.new if in_new else 0, text))
        if in_old:
            self.old, self.old_left = self.old + 1, self.old_left - 1
        if in_new:
            self.new, self.new_left = self.new + 1, self.new_left - 1


def diff_lines(diff: str, columns: int, names: bool = True) -> Iterator[Line]:
    """Lazy. With `names`, each file's name heads its changes."""
    lines = (line for line in _lines(diff, columns, names) if line is not None)
    for index, line in enumerate(lines):
        if index or line:
            yield clip(line, columns)


def hunk_lines(diff: str, columns: int) -> Iterator[tuple[int, Line]]:
    """The lines of one file's diff, each with its hunk's number from 0. Lazy."""
    hunk, (header, mark, rest) = -1, diff.partition("\n@@ ")
    if mark:  # Without hunks, that line is all there is to show.
        header = _PLAIN_FILE.sub("", header)
    for line in _lines(header + mark + rest, columns, names=False):
        if line is None:
            hunk += 1
        else:
            yield max(0, hunk), clip(line, columns)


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


def counts_line(added: int, removed: int) -> Line:
    line = [("ok", f" +{added}")] if added else []
    return [*line, ("error", f" -{removed}")] if removed else line


def _lines(diff: str, columns: int, names: bool) -> Iterator[Line | None]:
    """None comes before each hunk."""
    path, hunk, digits, hunks = "", _Hunk(), 3, 0
    unnamed = ""
    for line, following in _with_following(diff):
        sign = line[:1] or " "
        starts_file = line.startswith("--- ") and following.startswith("+++ ")
        if sign in " +-\\" and (hunk.is_open or not (starts_file or unnamed)):
            hunk.add(sign, line[1:])
            if len(hunk.rows) >= _PIECE_LINES:
                yield from _drain(hunk, path, digits, columns)
            continue
        yield from _drain(hunk, path, digits, columns)
        name = ""
        if line.startswith("diff --git "):
            name = line.rpartition(" b/")[2] if " b/" in line else line.removeprefix("diff --git ")
            hunk, path, hunks = _Hunk(), name, -1
        elif starts_file:
            unnamed = line
        elif unnamed:
            name = "" if hunks < 0 else _file_name(unnamed, line)
            path, hunks, unnamed = name or path, 0, ""
        elif line.startswith("@@"):
            yield None
            hunk, context = _hunk(line)
            digits = max(3, len(str(max(hunk.old + hunk.old_left, hunk.new + hunk.new_left))))
            if hunks > 0 or context:
                yield [("muted", f"{_GAP:>{digits}} {context}".rstrip())]
            hunks = max(hunks, 0) + 1
        elif not line.startswith(_NOISE):
            yield from wrap([("muted", line)], columns)
        if name and names:
            yield []
            yield from wrap([("strong", name)], columns)
    yield from _drain(hunk, path, digits, columns)


def _with_following(diff: str) -> Iterator[tuple[str, str]]:
    """Lines keep their tabs and length here: a sign belongs to a whole line."""
    previous = None
    for found in re.finditer(r"[^\n]*\n|[^\n]+", diff):
        line = found[0].removesuffix("\n")
        # A carriage return in a changed line stays in view: it may be the whole change.
        if not line.startswith(("+", "-")) or line.startswith(("+++ ", "--- ")):
            line = line.removesuffix("\r")
        if previous is not None:
            yield previous, line
        is_content = line.startswith((" ", "+", "-")) and not line.startswith(("+++ ", "--- "))
        previous = line[:1] + _safe(line[1:]) if is_content else _safe(line)
    if previous is not None:
        yield previous, ""


def _safe(text: str) -> str:
    return "".join(safe_lines(text))


def _hunk(header: str) -> tuple[_Hunk, str]:
    found = _HUNK.match(header)
    if found is None:
        return _Hunk(), header.strip("@ ")
    old, old_size, new, new_size = (int(number or 1) for number in found.groups()[:4])
    return _Hunk(old, new, old_size, new_size), found[5]


def _file_name(old_line: str, new_line: str) -> str:
    old, new = (re.sub(r"\s+\d{4}-\d\d-\d\d .*", "", x[4:]).strip() for x in (old_line, new_line))
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")) and old != new:
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    return old if new == "/dev/null" else new


def _drain(hunk: _Hunk, path: str, digits: int, columns: int) -> Iterator[Line]:
    rows, hunk.rows = hunk.rows, []
    # Each side is coloured by itself, as the code that it is.
    before, after = (
        iter(
            highlight([text for sign, _, _, text in rows if sign in side], path if rows else "", "")
        )
        for side in (" -", " +")
    )
    for sign, old, new, text in rows:
        if sign == "\\":
            yield from wrap([("muted", text.strip())], columns)
            continue
        spans = next(before) if sign in " -" else []
        spans = next(after) if sign in " +" else spans
        base = _ROLES.get(sign, "text")
        numbered = (old or new) and columns >= _NARROWEST_NUMBERED
        gutter = f"{old or '':>{digits}} {new or '':>{digits}} " if numbered else ""
        body = wrap([(base + role, piece) for role, piece in spans], columns - len(gutter) - 2)
        # Where a theme has no background for a change, coloured code around it would hide it.
        edge = "muted" if sign == " " else f"{base} strong"
        yield from indented(indented(body, (edge, f"{sign} ")), (edge, gutter))
