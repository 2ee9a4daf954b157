"""Read the conflicts that git has marked in its `diff3` style. Every call blocks."""

import re
from collections.abc import Iterable
from pathlib import Path

_CHANGELOG = re.compile(
    r"(change-?log|changes|news|history|release[-_]?notes)(\.(md|rst|txt|adoc))?", re.IGNORECASE
)
_MARKER = re.compile(rb"^(<{7}|\|{7}|>{7}) ", re.MULTILINE)
_BOTH_ONLY_ADDED = re.compile(
    rb"^<{7} [^\n]*\n(?P<ours>(?:(?!\|{7} )[^\n]*\n)*)\|{7} [^\n]*\n={7}\r?\n"
    rb"(?P<theirs>(?:(?!>{7} )[^\n]*\n)*)>{7} [^\n]*\n",
    re.MULTILINE,
)


def has_markers(path: Path) -> bool:
    return not path.is_symlink() and path.is_file() and bool(_MARKER.search(path.read_bytes()))


def join_changelogs(checkout: Path, conflicts: Iterable[str]) -> list[str]:
    """Keep both sides where each only added entries to a changelog. Returns the other files."""
    return [name for name in conflicts if not _joined(checkout / name)]


def _joined(path: Path) -> bool:
    if not (_CHANGELOG.fullmatch(path.name) and has_markers(path)):
        return False
    text = _BOTH_ONLY_ADDED.sub(_both, path.read_bytes())
    if _MARKER.search(text):
        return False
    path.write_bytes(text)
    return True


def _both(conflict: re.Match[bytes]) -> bytes:
    """A heading that both begin with is kept once, and so are the blank lines after both."""
    ours, theirs = (conflict[side].splitlines(keepends=True) for side in ("ours", "theirs"))
    first, last = [], []
    while ours and theirs and ours[0] == theirs[0]:
        first.append(ours.pop(0))
        theirs.pop(0)
    while ours and theirs and ours[-1] == theirs[-1] and not ours[-1].strip():
        last.append(ours.pop())
        theirs.pop()
    return b"".join([*first, *ours, *theirs, *reversed(last)])
