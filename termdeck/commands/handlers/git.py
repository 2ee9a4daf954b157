import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from termdeck.checkpoints.authors import Authorship, authors
from termdeck.checkpoints.opening import history_at
from termdeck.checkpoints.relative import lineage, parent, within
from termdeck.commands.context import Context
from termdeck.commands.handlers.checkpoints import announce, session_names
from termdeck.commands.places import ChosenWorkspace, chosen_place
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.workspace.files.names import shown
from termdeck.workspace.repository import refs, staging
from termdeck.workspace.repository.checkout import checkout, safe_name
from termdeck.workspace.repository.patches import Hunk, change_patch, find_hunk, hunks_of
from termdeck.workspace.repository.status import StatusEntry, read_status

Where = str | None
Rows = list[dict[str, object]]


def git_status(context: Context, **where: Where) -> dict[str, object]:
    root = chosen_place(context, **where).root
    status = read_status(root)
    with history_at(context.paths, context.settings[CheckpointSettings], root) as history:
        sessions = authors(history, (change.path for change in status.changes))
        names = session_names(history)
    changes = []
    for change in status.changes:
        ids = sessions.get(change.path, Authorship([], []))
        sure, unclear = ([names.get(id, id) for id in each] for each in ids)
        credit = {"sessions": sure, "unclear_sessions": unclear}
        changes.append(change._asdict() | {"conflict": change.conflict} | credit)
    return vars(status) | {"changes": changes}


def git_diff(context: Context, paths: list[str], staged: bool, **where: Where) -> Rows:
    place = chosen_place(context, **where)
    rows: Rows = []
    changes = read_status(place.root, *place.names(paths)).changes
    for name in () if changes else place.names(paths):
        if not os.path.lexists(place.root / name):
            raise TermdeckError(f"there is no {shown(name)} in {shown(place.root)}")
    for change in changes:
        if change.staged if staged else change.unstaged or change.conflict:
            patch = change_patch(place.root, change, staged)
            ids = [hunk.id for hunk in hunks_of(patch)]
            rows.append({"path": change.path, "patch": patch, "hunks": ids})
    return rows


def git_stage(context: Context, paths: list[str], hunk: str | None, **where: Where) -> None:
    place = chosen_place(context, **where)
    changes = _chosen(place, paths, "to stage", lambda one: one.unstaged or one.conflict)
    staging.stage(place.root, changes, _hunk(place.root, changes, hunk, staged=False))


def git_unstage(context: Context, paths: list[str], hunk: str | None, **where: Where) -> None:
    place = chosen_place(context, **where)
    changes = _chosen(place, paths, "staged", lambda one: one.staged)
    staging.unstage(place.root, changes, _hunk(place.root, changes, hunk, staged=True))


def git_discard(context: Context, paths: list[str], hunk: str | None, **where: Where) -> str:
    place = chosen_place(context, **where)
    changes = _chosen(place, paths, "unstaged to discard", lambda one: one.unstaged)
    part = _hunk(place.root, changes, hunk, staged=False)
    number = checkpoint_before(context, place.root, "discard", changes)
    staging.discard(place.root, changes, part)
    return f"discarded; checkpoint {number} has the files as they were"


def git_resolve(context: Context, side: str, paths: list[str], **where: Where) -> str:
    place = chosen_place(context, **where)
    changes = _chosen(place, paths, "in conflict", lambda one: one.conflict)
    number = checkpoint_before(context, place.root, side, changes)
    for change in changes:
        staging.take_side(place.root, change, side)
    return f"took {side}; checkpoint {number} has the files as they were"


def git_log(context: Context, start: str | None, limit: int | None, **where: Where) -> Rows:
    root = chosen_place(context, **where).root
    if limit is not None and limit < 1:
        raise UsageError("--limit must be at least 1")
    return [asdict(one) for one in refs.log(root, start or "HEAD", limit or 50)]


def git_branches(context: Context, **where: Where) -> Rows:
    return [asdict(one) for one in refs.branches(chosen_place(context, **where).root)]


def git_delete_branch(context: Context, branch: str, **where: Where) -> str:
    return checkout(chosen_place(context, **where).root).line("branch", "-d", safe_name(branch))


def git_stashes(context: Context, **where: Where) -> Rows:
    return [asdict(one) for one in refs.stashes(chosen_place(context, **where).root)]


def git_stash(context: Context, message: str | None, **where: Where) -> str:
    # With literal paths, git would stash the untracked files and then leave them in place.
    git = checkout(chosen_place(context, **where).root, literal=False)
    options = [f"--message={message}"] if message else []
    return git.line("stash", "push", "--include-untracked", *options)


def git_drop_stash(context: Context, stash: str, **where: Where) -> str:
    root = chosen_place(context, **where).root
    found = refs.find_stash(root, stash)
    checkout(root).run("stash", "drop", found.name)
    return f"dropped; `git stash apply {found.id[:12]}` still brings it back"


def git_remotes(context: Context, **where: Where) -> Rows:
    return [asdict(one) for one in refs.remotes(chosen_place(context, **where).root)]


def git_add_remote(context: Context, name: str, url: str, **where: Where) -> None:
    checkout(chosen_place(context, **where).root).run(
        "remote", "add", safe_name(name), safe_name(url)
    )


def git_remove_remote(context: Context, name: str, **where: Where) -> None:
    checkout(chosen_place(context, **where).root).run("remote", "remove", safe_name(name))


def checkpoint_before(
    context: Context, root: Path, action: str, changes: Sequence[StatusEntry]
) -> int:
    """Take a checkpoint that holds these files, or refuse. Returns its number."""
    for change in changes:
        if change.submodule:
            raise TermdeckError(f"{shown(change.path)} is a repository of its own; work inside it")
        if change.code[1] == "D" and (root / change.path).is_dir():
            raise TermdeckError(f"{shown(change.path)} is a folder now; move or trash that first")
        for above in (root / folder for folder in lineage(parent(change.path))):
            if above.is_symlink() or above.is_file():
                raise TermdeckError(f"{shown(above)} is no folder now; move or trash it first")
    paths = [change.path for change in changes]
    with history_at(context.paths, context.settings[CheckpointSettings], root) as history:
        latest = max((one.number for one in history.checkpoints(limit=1)), default=0)
        taken = history.take(f"before-{action}-{latest + 1}", cover=paths)
        uncovered = history.load(taken.snapshot).manifest.uncovered
    announce(context)
    for path in paths:
        if within(path, uncovered):
            raise TermdeckError(f"no checkpoint can hold {shown(path)}; trash it instead")
    return taken.number


def _chosen(
    place: ChosenWorkspace, paths: list[str], what: str, fits: Callable[[StatusEntry], object]
) -> list[StatusEntry]:
    changes = [one for one in read_status(place.root, *place.names(paths)).changes if fits(one)]
    if not changes:
        raise TermdeckError(f"there is nothing {what} in {shown(', '.join(paths))}")
    return changes


def _hunk(root: Path, changes: list[StatusEntry], wanted: str | None, staged: bool) -> Hunk | None:
    if wanted is None:
        return None
    if len(changes) > 1 or changes[0].conflict:
        raise UsageError("--hunk takes one file, which is not in conflict")
    return find_hunk(change_patch(root, changes[0], staged), wanted)
