"""Stage, unstage and discard changes, and settle conflicts."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.workspace.files.contents import read_bytes
from termdeck.workspace.files.names import explained, shown
from termdeck.workspace.git import join_records
from termdeck.workspace.repository.checkout import checkout
from termdeck.workspace.repository.patches import Hunk
from termdeck.workspace.repository.status import StatusEntry

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")
_MARKERS = re.compile(rb"(?m)^(<{7}|>{7}) ")
_LACKING = {"ours": ("DU", "UA", "DD"), "theirs": ("UD", "AU", "DD")}


def stage(root: Path, changes: Sequence[StatusEntry], hunk: Hunk | None = None) -> None:
    for change in changes:
        if change.conflict and _has_markers(root, change.path):
            raise TermdeckError(
                f"{shown(change.path)} still has conflict markers; edit it, or take one side"
            )
    if hunk and not hunk.is_whole_file:
        _apply(root, hunk, "--cached")
    else:
        options = ("--add", "--remove", "--replace", "-z", "--stdin")
        checkout(root).run("update-index", *options, stdin=_names(changes))


def unstage(root: Path, changes: Sequence[StatusEntry], hunk: Hunk | None = None) -> None:
    if hunk and not hunk.is_whole_file:
        _apply(root, hunk, "--cached", "--reverse")
    elif changes:  # With no path, `reset` would also end a merge.
        checkout(root).run("reset", "-q", *_FROM_STDIN, stdin=_names(changes))


def discard(root: Path, changes: Sequence[StatusEntry], hunk: Hunk | None = None) -> None:
    """Make the files as they are in the index. The caller has taken a checkpoint."""
    if hunk and not hunk.is_whole_file:
        _apply(root, hunk, "--reverse")
        return
    for change in changes:
        if change.untracked:
            with explained("remove", change.path):
                os.unlink(root / change.path)
    if tracked := [change for change in changes if not change.untracked]:
        checkout(root).run("checkout-index", "--force", "-z", "--stdin", stdin=_names(tracked))


def take_side(root: Path, change: StatusEntry, side: str) -> None:
    """The whole file as `ours` or `theirs` has it. The caller has taken a checkpoint."""
    git = checkout(root)
    if change.code in _LACKING[side]:
        git.run("rm", "-q", "--force", "--", change.path)
    else:
        git.run("checkout", "-q", f"--{side}", "--", change.path)
        git.run("add", "--force", "--", change.path)


def _apply(root: Path, hunk: Hunk, *options: str) -> None:
    patch = hunk.alone(reverse="--reverse" in options)
    checkout(root).run("apply", "--whitespace=nowarn", *options, stdin=patch)


def _has_markers(root: Path, path: str) -> bool:
    """In a file of any encoding: the markers are ASCII, which UTF-16 only pads with NULs."""
    with suppress(TermdeckError):  # It is deleted, or too large.
        return bool(_MARKERS.search(read_bytes(root, path).replace(b"\0", b"")))
    return False


def _names(changes: Sequence[StatusEntry]) -> bytes:
    return join_records(change.path for change in changes)
