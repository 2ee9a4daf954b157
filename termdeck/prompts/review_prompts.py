"""The prompts that a review gives to an agent: its comments, or a conflict. Every call blocks."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.review import LineAnchor, ReviewComment, quotable
from termdeck.core.text import plural
from termdeck.workspace.files.contents import lines_of, read_bytes
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.quoting import fenced, named
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository.status import GitStatus

_MOST_NAMED = 50


def file_lines(root: Path, path: str) -> list[str]:
    text = read_bytes(root, path).decode(errors="replace")
    return [quotable(line) for line in paced(lines_of(text))]


def comments_prompt(comments: Sequence[ReviewComment], agent_folder: str) -> str:
    """Each comment names its lines by where they are in the file now."""
    parts = [f"Address {plural(len(comments), 'review comment')} on your changes."]
    in_order = sorted(comments, key=lambda one: (one.workspace, one.anchor.path, one.anchor.line))
    for number, comment in enumerate(in_order, 1):
        anchor, root = comment.anchor, Path(comment.workspace)
        quote = fenced("\n".join(anchor.quote), "diff") if anchor.quote else ""
        where = named(root / anchor.path, agent_folder) + _place_now(root, anchor)
        parts.append(f"{number}. {where}\n{quote}{comment.text}")
    return "\n\n".join(parts)


def _place_now(root: Path, anchor: LineAnchor) -> str:
    if not anchor.quote:
        return ""
    lines: list[str] = []
    with suppress(TermdeckError):  # The file is gone, or has grown too large.
        lines = file_lines(root, anchor.path)
    numbers = range(1, len(lines) + 1)
    if anchor.kept:
        if (at := anchor.find(lines, numbers)) is None:
            return f" (this was at line {anchor.line}, and has changed since)"
        return anchor.place(at + 1)
    if anchor.above is not None:
        before = LineAnchor(anchor.path, anchor.line - 1, (f" {anchor.above}",), None, anchor.below)
        if (at := before.find(lines, numbers)) is not None:
            return f" (removed, after line {at + 1})"
    return f" (removed, near line {anchor.line})"


def conflict_prompt(root: Path, status: GitStatus, agent_folder: str) -> str:
    conflicts = [change for change in status.changes if change.conflict]
    if not conflicts:
        raise TermdeckError(f"no file is in conflict in {shown(root)}")
    files = [f"- {named(root / one.path, agent_folder)} ({one.conflict})" for one in conflicts]
    if len(files) > _MOST_NAMED:
        files[_MOST_NAMED:] = [f"- and {len(files) - _MOST_NAMED} more, which `git status` lists"]
    what = f"A git {status.operation}" if status.operation else "git"
    sides = " In a rebase, HEAD is the new base." if status.operation == "rebase" else ""
    return "\n".join(
        [
            f"Resolve the conflicts in {shown(root)}. {what} has stopped at these files:",
            *files,
            "",
            f"Keep what each side meant to do, and leave no conflict markers.{sides} "
            "Check that the result works, then stage each file with `git add` or `git rm`. "
            "Do not commit, continue or abort: I will look at the result first.",
        ]
    )
