"""Give a session a branch and a checkout of its own. Every call blocks."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from termdeck.config.files import read_text
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.files import holding_lock
from termdeck.core.paths import private_folder
from termdeck.core.project import WorktreeRecord
from termdeck.core.text import numbered_names, one_line
from termdeck.workspace.commits import commit_of, current_branch
from termdeck.workspace.git import Git, GitError, join_records, split_records
from termdeck.workspace.repository.status import git_folder

INCLUDE_FILE = ".worktreeinclude"
_LONGEST_NAME = 40


@dataclass(frozen=True)
class CheckoutTrees:
    staged: str
    files: str
    """The tree of the working files, with untracked ones and without ignored ones."""


def trees_of(checkout: Path) -> CheckoutTrees:
    """Write both trees through a copy of the index, so the checkout is not changed or locked."""
    index = git_folder(checkout) / "index"
    with tempfile.TemporaryDirectory() as scratch:
        copy = os.path.join(scratch, "index")
        if index.exists():
            shutil.copy2(index, copy)  # With its time, by which git knows what to read again.
        git = Git(checkout, {"GIT_INDEX_FILE": copy}, ("core.splitIndex=false",))
        staged = git.line("write-tree", accept=(0, 128))  # Conflicts make no tree.
        git.run("add", "--all")
        return CheckoutTrees(staged or "HEAD", git.line("write-tree"))


def make_worktree(source: Path, home: Path, name: str, carry: bool) -> WorktreeRecord:
    """Make one under `home`, at the HEAD of `source`. `carry` brings its uncommitted changes."""
    shown = one_line(str(source))
    if not os.path.lexists(source / ".git"):
        raise TermdeckError(f"a worktree needs a git repository; run `git init` in {shown}")
    Git(source).run("rev-parse", "--git-dir")
    if not (head := commit_of(source, "HEAD")):
        raise TermdeckError(f"a worktree starts from a commit; make the first one in {shown}")
    trees = trees_of(source) if carry else None
    included = included_files(source)
    with holding_lock(private_folder(home) / ".lock"):
        path, branch = _free(source, Path(os.path.realpath(home)), name)
        Git(source).run("worktree", "add", "-q", "--no-checkout", "-b", branch, str(path), head)
    record = WorktreeRecord(str(path), branch, current_branch(source))
    try:
        share_keys(source, path)
        Git(path).run("read-tree", "--reset", "-u", trees.files if trees else head)
        if trees:
            Git(path).run("read-tree", "--reset", trees.staged)
        for file in included:
            copy_included(source / file, path / file, path)
    except (OSError, GitError) as error:
        undo_worktree(source, record)
        raise TermdeckError(f"cannot fill a worktree from {shown}: {error}") from error
    return record


def share_keys(source: Path, worktree: Path) -> None:
    """git-crypt looks for its keys in each worktree's own git folder.

    A link and not a copy, so that locking the repository leaves no key behind.
    """
    common = source / Git(source).line("rev-parse", "--git-common-dir")
    for keys in (git_folder(source) / "git-crypt", common / "git-crypt"):
        if keys.is_dir():
            (git_folder(worktree) / "git-crypt").symlink_to(keys.resolve())
            return


def undo_worktree(source: Path, record: WorktreeRecord) -> None:
    """Remove a worktree and its branch unchecked. Only for one that nothing has run in."""
    Git(source).run("worktree", "remove", "--force", record.path)
    Git(source).run("update-ref", "-d", f"refs/heads/{record.branch}")


def _free(source: Path, home: Path, name: str) -> tuple[Path, str]:
    stem = "-".join(re.findall(r"\w+", one_line(name, _LONGEST_NAME).lower())) or "work"
    branches = Git(source).line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
    taken = branches.lower().split("\n")
    # git cannot have both a branch and a folder of branches with one name.
    prefix = "termdeck-" if "termdeck" in taken else "termdeck/"
    return next(
        (home / name, prefix + name)
        for name in numbered_names(stem)
        if not os.path.lexists(home / name)
        and not any(f"{branch}/".startswith(f"{prefix}{name}/") for branch in taken)
    )


def included_files(source: Path) -> list[str]:
    """The files that match `.worktreeinclude` and that git ignores."""
    try:
        patterns = read_text(source / INCLUDE_FILE)
    except TermdeckError as error:
        raise TermdeckError(f"{source / INCLUDE_FILE} {error}") from error
    if not patterns.strip():
        return []
    git = Git(source)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as clean:
        clean.write(patterns)
        clean.flush()
        named = split_records(git.run("ls-files", "-z", "-oi", f"--exclude-from={clean.name}"))
    asked = join_records(f"./{file}" for file in named if not file.endswith("/"))
    return split_records(git.run("check-ignore", "-z", "--stdin", stdin=asked, accept=(0, 1)))


def copy_included(source: Path, target: Path, worktree: Path) -> None:
    # The commit may have a link where the source now has a folder.
    inside = Path(os.path.realpath(target.parent)).is_relative_to(worktree)
    if inside and not os.path.lexists(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)
