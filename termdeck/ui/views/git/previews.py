"""What the git view shows beside each kind of row. The lines are read in a thread."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import age, one_line, plural
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.diff import diff_lines
from termdeck.ui.text.spans import Line, spread
from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.diff_preview import changes_lines
from termdeck.ui.views.git.diffs import (
    ListedChange,
    checkout_state,
    commit_files,
    files_between,
    status_word,
)
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import Previewed
from termdeck.workspace.commits import commit_of
from termdeck.workspace.files.contents import stamp
from termdeck.workspace.files.names import shown
from termdeck.workspace.repository import patches, refs
from termdeck.workspace.repository.checkout import checkout
from termdeck.workspace.repository.status import git_folder, read_status

_COMMITS_OF_A_BRANCH = 8
_COMMITS_OF_THIS_BRANCH = 200


def change(root: Path, side: ListedChange) -> Previewed:
    entry = side.change

    def lines(width: int) -> Iterator[Line]:
        return diff_lines(patches.change_patch(root, entry, side.staged), width, names=False)

    def state() -> object:
        return entry, stamp(root / entry.path), stamp(git_folder(root) / "index")

    word = entry.conflict or ("staged" if side.staged else "new" if entry.untracked else "")
    title = who.joined([("strong", shown(entry.path))], [("muted", word)] if word else [])
    return Previewed(("change", side.key), title, reading=Reading(lines, state))


def commit(root: Path, one: refs.Commit) -> Previewed:
    def lines(width: int) -> Iterator[Line]:
        subject, _, body = refs.message_of(root, one.id).partition("\n")
        yield from verbatim(subject, "strong", width)
        yield from verbatim(body, "text", width)
        yield []
        yield from changes_lines(commit_files(root, one.id, False), width, "It changes no file.")

    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(one.committed_at))
    title = [("warning", one.id[:8]), ("muted", f" · {one_line(one.author)} · {when}")]
    return Previewed(("commit", one.id), title, reading=Reading(lines))


def stash(root: Path, one: refs.Stash) -> Previewed:
    def lines(width: int) -> Iterator[Line]:
        return changes_lines(commit_files(root, one.id, True), width, "It holds no change.")

    return Previewed(("stash", one.id), [("strong", one_line(one.subject))], None, Reading(lines))


def branch(root: Path, one: refs.Branch) -> Previewed:
    """What merging it would bring; for the present one, its commits."""

    def lines(width: int) -> Iterator[Line]:
        if one.current:
            yield from _commit_lines(root, "HEAD", _COMMITS_OF_THIS_BRANCH, width)
            return
        git = checkout(root)
        fork = refs.fork_point(git, "HEAD", one.name)
        yield from _commit_lines(root, f"{fork}..{one.name}", _COMMITS_OF_A_BRANCH, width)
        files = files_between(git, fork, one.name)
        yield from changes_lines(files, width, "It adds nothing to this branch.")

    def state() -> object:
        return commit_of(root, one.name), commit_of(root, "HEAD")

    title = [("strong", shown(one.name)), ("muted", "" if one.current else " · what it adds")]
    return Previewed(("branch", one.name), title, reading=Reading(lines, state))


def remote(root: Path, one: refs.Remote) -> Previewed:
    def theirs() -> list[refs.Branch]:
        return [b for b in refs.branches(root) if b.remote and b.name.startswith(f"{one.name}/")]

    def lines(width: int) -> Iterator[Line]:
        yield from verbatim(shown(one.url), "muted", width)
        yield []
        if not (branches := theirs()):
            yield [("muted", "No branch has been fetched from it.")]
        for each in branches:
            yield [("text", shown(each.name)), ("muted", f"  {one_line(each.subject)}")]

    title = [("strong", shown(one.name))]
    return Previewed(("remote", one.name), title, reading=Reading(lines, theirs))


def worktree(client: Client, path: Path, name: str, base: str) -> Previewed:
    """Who works in it, and all that it has done since it left its base."""

    def sessions(width: int) -> Iterator[Line]:
        inside = [one for one in client.deck.sessions if one.facts.worktree == name]
        inside = [one for one in inside if Path(one.folder).is_relative_to(path)]
        for one in inside:
            yield spread(who.titled(one, width * 2 // 3), who.state(one)[:1], width)
        yield from [[]] if inside else []

    title = [("strong", shown(name)), ("muted", f" · since it left {shown(base or 'its base')}")]
    reading = Reading(partial(_worktree_lines, path, base), lambda: checkout_state(path)[1])
    return Previewed(("worktree", path), title, sessions, reading)


def _worktree_lines(path: Path, base: str, width: int) -> Iterator[Line]:
    """Unlike finishing it, this writes no object to the repository."""
    git = checkout(path)
    try:
        fork = refs.fork_point(git, base or "HEAD", "HEAD")
    except TermdeckError:  # Its base is gone, so only what is uncommitted can be told.
        fork = "HEAD"
    yield from _commit_lines(path, f"{fork}..HEAD", _COMMITS_OF_A_BRANCH, width)
    files = [
        DiffFile(
            one.path,
            partial(patches.patch_since, git, fork, one.path),
            status_word(one.letter),
            one.added,
            one.removed,
        )
        for one in patches.file_stats(git, fork)
        if one.letter != "M" or one.added or one.removed
    ]
    files += [
        DiffFile(one.path, partial(patches.change_patch, path, one, False), "created")
        for one in read_status(path).changes
        if one.untracked
    ]
    yield from changes_lines(files, width, "It has no changes.")


def _commit_lines(root: Path, span: str, most: int, width: int) -> Iterator[Line]:
    commits = refs.log(root, span, most + 1)
    for one in islice(commits, most):
        left = [("warning", f"{one.id[:8]} "), ("text", one_line(one.subject))]
        yield spread(left, [("muted", f" {age(time.time() - one.committed_at)}")], width)
    if len(commits) > most:
        yield [("muted", f"… these are its last {plural(most, 'commit')}")]
    yield from [[]] if commits else []
