"""The diff view on a checkout's changes, where hunks can be acted on, and on commits."""

import asyncio
import io
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from termdeck.core.errors import TermdeckError
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import confirm_action
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile
from termdeck.ui.views.files.actions import edit
from termdeck.ui.views.git.commit import ask_to_commit
from termdeck.ui.views.git.runner import GitRunner
from termdeck.ui.views.review.actions import hand_conflict
from termdeck.ui.views.rows import do_and_reload
from termdeck.workspace.commits import commit_of
from termdeck.workspace.files.contents import read_bytes, stamp
from termdeck.workspace.files.names import shown
from termdeck.workspace.git import Git
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository import patches, refs
from termdeck.workspace.repository.checkout import checkout
from termdeck.workspace.repository.patches import FileStat, Hunk
from termdeck.workspace.repository.status import GitStatus, StatusEntry, git_folder, read_status

_STATUSES = {"A": "created", "?": "created", "D": "deleted", "R": "renamed"}
_SIDE_ACTIONS = ("stage", "unstage", "discard", "ours", "theirs", "hand-over")
_MOST_COUNTED = 200
"""git counts no lines of untracked files, so each of those has to be read."""
Do = Callable[[Coroutine[Any, Any, object]], object]


class ListedChange(NamedTuple):
    """A changed file is listed twice when part of its change is staged."""

    change: StatusEntry
    staged: bool

    @property
    def key(self) -> str:
        return f"{self.staged:d}{self.change.path}"


def status_word(letter: str) -> str:
    return _STATUSES.get(letter, "modified")


def sides_of(status: GitStatus) -> list[ListedChange]:
    """Conflicts, then what is not staged, then what is."""
    groups: tuple[list[ListedChange], ...] = ([], [], [])
    for change in paced(status.changes):
        for group, fits in zip(
            groups, (change.conflict, change.unstaged, change.staged), strict=True
        ):
            if fits:
                group.append(ListedChange(change, group is groups[2]))
    return [side for group in groups for side in group]


def side_actions(
    git: GitRunner, do: Do, side: ListedChange, hunk: Hunk | None = None
) -> dict[str, Handler]:
    change, client = side.change, git.client
    paths = [change.path]

    def run(verb: str, **arguments: object) -> Handler:
        return lambda: do(git(verb, paths=paths, **arguments))

    def asking(title: str, question: str, yes: Handler) -> Handler:
        return confirm_action(client, title, f"{question} A checkpoint is taken first.", yes)

    def take(which: str) -> Handler:
        question = f"Take {which} for all of {shown(change.path)}, and drop the other side?"
        return asking("Conflict", question, run("resolve", side=which))

    if change.conflict:
        return {
            "stage": run("stage"),
            "ours": take("ours"),
            "theirs": take("theirs"),
            "hand-over": lambda: client.spawn(hand_conflict(client, git.root)),
        }
    part = hunk and hunk.id
    if side.staged:
        return {"unstage": run("unstage", hunk=part)}
    what = f"{'this hunk of' if hunk else 'the unstaged changes to'} {shown(change.path)}"
    question = (
        f"Delete the new file {shown(change.path)}?" if change.untracked else f"Discard {what}?"
    )
    discard = asking("Discard", question, run("discard", hunk=part))
    return {"stage": run("stage", hunk=part), "discard": discard}


class ChangesView(DiffView):
    marks_hunk = follows = True

    def __init__(
        self,
        git: GitRunner,
        authors: Mapping[str, list[str]],
        changed: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        super().__init__(git.client, git.root, f"Changes in {shown(git.root.name)}", mode="staging")
        self._git, self._authors, self._changed = git, authors, changed
        self._sides: list[ListedChange] = []
        self._state: object = None
        self._lock = asyncio.Lock()

    async def load(self, key: str = "") -> None:
        """Show the file with `key`, or stay in place."""
        async with self._lock:
            status, state = await asyncio.to_thread(checkout_state, self.root)
            if state != self._state:
                self._sides, files = await asyncio.to_thread(self._read, status)
                self._state = state
                self.show_files(files, key)

    def _read(self, status: GitStatus) -> tuple[list[ListedChange], list[DiffFile]]:
        root, git, files = self.root, checkout(self.root, low_priority=True), []
        sides = sides_of(status)
        stats = [
            {one.path: one for one in patches.file_stats(git, *options)}
            for options in ((), ("--cached",))
        ]
        moves = [one for one in patches.file_stats(git, "--cached", patches.RENAMES) if one.source]
        renames = {one.path: f"renamed from {shown(one.source)}" for one in moves}
        renames |= {one.source: f"renamed to {shown(one.path)}" for one in moves}
        new = islice((change.path for change, _ in sides if change.untracked), _MOST_COUNTED)
        stats[0] |= {path: FileStat(path, "A", _line_count(root, path), 0) for path in new}
        for change, staged in paced(sides):
            path = change.path
            stat = stats[staged].get(path) or FileStat(path, "M", 0, 0)
            notes = [change.conflict or ("staged" if staged else "not staged")]
            notes += [renames[path]] if staged and path in renames else []
            notes += [f"by {', '.join(self._authors[path])}"] if self._authors.get(path) else []
            file = DiffFile(
                path,
                partial(patches.change_patch, root, change, staged),
                "conflict" if change.conflict else status_word(change.code[0 if staged else 1]),
                stat.added,
                stat.removed,
                " · ".join(notes),
                staged,
                stamp=(change, stat.contents, () if staged else stamp(root / path)),
            )
            files.append(file)
        return sides, files

    def _do(self, work: Coroutine[Any, Any, object]) -> None:
        self.client.spawn(do_and_reload(self.client, work, self._reload))

    async def _reload(self) -> None:
        await self.load()
        if self._changed:
            await self._changed()

    def handler(self, action: str) -> Handler | None:
        verb = action.removesuffix("-file")
        if not self._sides or verb not in _SIDE_ACTIONS:
            return super().handler(action)
        side = self._sides[self.listbox.selected]
        if verb not in side_actions(self._git, self._do, side):
            return None
        return partial(self._act, verb, side, whole=verb != action)

    def _act(self, verb: str, side: ListedChange, whole: bool) -> None:
        if whole or self.patch.is_loaded:  # Never act on a hunk that has not been shown.
            is_plain = not (whole or side.change.submodule or "T" in side.change.code)
            side_actions(self._git, self._do, side, self.chosen() if is_plain else None)[verb]()

    def on_edit(self) -> None:
        if self.file:
            self._do(edit(self.client, self.root / self.file.path, self.patch.line_number))

    def on_commit(self) -> None:
        self.client.spawn(ask_to_commit(self._git, False, self._reload))

    def on_refresh(self) -> None:
        self._state = None
        self.client.spawn(self._reload())


def checkout_state(root: Path) -> tuple[GitStatus, object]:
    """The status, and something that differs whenever a change in it does. It blocks."""
    status = read_status(root)
    files = [(change, stamp(root / change.path)) for change in paced(status.changes)]
    return status, hash((status.commit, stamp(git_folder(root) / "index"), *files))


def _line_count(root: Path, path: str) -> int:
    """A new file's lines as git would count them: none in a binary file."""
    with suppress(TermdeckError):  # Too large, or not a plain file.
        data = read_bytes(root, path)
        return 0 if b"\0" in data else len(io.BytesIO(data).readlines())
    return 0


async def show_commit(client: Client, root: Path, commit: str, title: str, stash: bool) -> None:
    files = await asyncio.to_thread(commit_files, root, commit, stash)
    await DiffView(client, root, title, files).open()


async def show_branch(client: Client, root: Path, branch: str) -> None:
    """What merging it would bring."""

    def read() -> list[DiffFile]:
        git = checkout(root)
        return files_between(git, refs.fork_point(git, "HEAD", branch), branch)

    files = await asyncio.to_thread(read)
    await DiffView(client, root, f"What {shown(branch)} adds to this branch", files).open()


def commit_files(root: Path, commit: str, stash: bool) -> list[DiffFile]:
    files = files_between(checkout(root), refs.parent_of(root, commit), commit)
    if stash and (untracked := commit_of(root, f"{commit}^3")):
        files += files_between(checkout(root), refs.parent_of(root, untracked), untracked)
    return files


def files_between(git: Git, old: str, new: str) -> list[DiffFile]:
    return [
        DiffFile(
            file.path,
            partial(patches.patch_between, git, old, new, file),
            status_word(file.letter),
            file.added,
            file.removed,
            source=file.source,
            stamp=file.contents,
        )
        for file in paced(patches.file_stats(git, patches.RENAMES, old, new))
    ]
