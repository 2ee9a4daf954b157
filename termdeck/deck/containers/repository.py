"""Which parts of a workspace's repository a container may write. It blocks.

git runs what its config and hooks name, so a container must not change them. Mounting just those
two read-only would not do: a new file `commondir` sends git to another config, and Linux drops the
mount on a file once it is replaced from outside, as every `git config` does. So the whole git
folder is read-only. A linked worktree has its index and HEAD elsewhere, and can still commit.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.core.session import Image
from termdeck.workspace.git import Git, GitError, GitMissing, split_records
from termdeck.workspace.repository.status import git_folder, is_linked

_WRITTEN_BY_A_COMMIT = ("objects", "refs", "logs", "reftable", "rr-cache", "lfs")
_LEAD_TO_A_PROGRAM = ("commondir", "gitdir", "config", "config.worktree", "modules", "worktrees")
_IMAGE_NOTE = "termdeck-image"
_INCLUDES = re.compile(r"include(if\..*)?\.path")
_NAMES_A_PROGRAM = re.compile(
    r"filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*(command|textconv|external)"
    r"|core\.fsmonitor|hook\..*\.command"
)


def workspace_mounts(root: Path, commit_in_checkout: bool) -> dict[Path, bool]:
    """The paths to mount, each with whether it is writable."""
    mounts, guarded = {root: True}, [root / ".git"]
    if os.path.lexists(root / ".git"):
        with suppress(GitError, GitMissing):
            git = Git(root)
            own = _real(root / git.line("rev-parse", "--git-dir"))
            common = _real(root / git.line("rev-parse", "--git-common-dir"))
            mounts[common] = commit_in_checkout and own == common
            if own != common:
                (own / "config.worktree").open("a").close()  # Only what exists can be mounted.
                writable = (own, *(common / name for name in _WRITTEN_BY_A_COMMIT))
                mounts |= {one: True for one in writable if one.is_dir() and not one.is_symlink()}
            guarded += [own / name for name in (*_LEAD_TO_A_PROGRAM, _IMAGE_NOTE)]
            guarded += [*_hooks(root, common), *_named_by_config(git), *_links(git, common)]
    _make_read_only(mounts, guarded)
    return mounts


def note_image(root: Path, image: Image) -> None:
    """A linked worktree remembers its image for longer than a closed session is kept."""
    if is_linked(root):
        path = git_folder(root) / _IMAGE_NOTE
        # Written in place, since a running container has this very file mounted read-only.
        with suppress(FileNotFoundError), open(path, "w", opener=_no_link) as note:
            note.write(image.name)


def noted_image(worktree: Path) -> Image | None:
    """The image in which a worktree's hooks and checks must run. They get no API key."""
    try:
        return Image((git_folder(worktree) / _IMAGE_NOTE).read_text(), False)
    except FileNotFoundError:
        return None


def _no_link(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o644)


def _make_read_only(mounts: dict[Path, bool], paths: Iterable[Path]) -> None:
    for path in sorted({_real(path) for path in paths if os.path.exists(path)}):
        holder = next((up for up in path.parents if up in mounts), None)
        if path not in mounts and holder and mounts[holder]:
            # A folder above it could be renamed and made anew, unless that is a mount as well.
            mounts |= {up: True for up in path.parents if up.is_relative_to(holder)}
            mounts[path] = False


def _hooks(root: Path, common: Path) -> Iterator[Path]:
    """They may be files of the workspace, by `core.hooksPath` or by links."""
    yield from (common / "hooks", *(common / "hooks").glob("*"))
    # Not through Git's own `core.hooksPath`, which is in the command's scope.
    for scope, _, key, value in _config(Git(root)):
        if key == "core.hookspath" and scope != "command":
            folder = root / os.path.expanduser(value)
            yield folder.parent if folder.name == "_" else folder  # Husky's run those beside `_`.


def _named_by_config(git: Git) -> Iterator[Path]:
    """The files that the config includes, and the scripts that it has git run."""
    for _, origin, key, value in _config(git):
        if _INCLUDES.fullmatch(key):
            yield (git.folder / origin.removeprefix("file:")).parent / os.path.expanduser(value)
        elif _NAMES_A_PROGRAM.fullmatch(key):
            words = re.findall(r"[^\s'\"]+", value)
            yield from filter(os.path.isfile, (git.folder / word for word in words))


def _links(git: Git, common: Path) -> Iterator[Path]:
    """The `.git` of each submodule, and of each worktree that may lie inside this one."""
    asked = ("config", "-z", "-f", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    with suppress(GitError):
        for record in split_records(git.run(*asked)):
            yield git.folder / record.partition("\n")[2] / ".git"
    for note in common.glob("worktrees/*/gitdir"):
        with suppress(OSError):
            yield note.parent / os.fsdecode(note.read_bytes()).removesuffix("\n")


def _config(git: Git) -> Iterator[tuple[str, str, str, str]]:
    """Each setting's scope, origin, key and value."""
    records = split_records(git.run("config", "-z", "--list", "--show-scope", "--show-origin"))
    for scope, origin, setting in zip(records[::3], records[1::3], records[2::3], strict=True):
        key, _, value = setting.partition("\n")
        yield scope, origin, key, value


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
