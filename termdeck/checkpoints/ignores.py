"""The user's ignore rules: reading them, and asking git what they match."""

import os
import re
import stat
from collections.abc import Collection
from pathlib import Path

from xdg_base_dirs import xdg_config_home

from termdeck.agents.folders import own_file_patterns
from termdeck.checkpoints.head import Head, repository_git
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.snapshot import Manifest
from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git, GitError, join_records, split_records

_ASKED = "--git-path info/exclude --git-path index HEAD --symbolic-full-name HEAD --".split()
_ANSWER = r"(?s)(.*?info/exclude)\n(.*?index)\n(?:([0-9a-f]+)\n([^\n]*)\n)?"
"""A path may hold a line break. Before the first commit, the answer ends after the paths."""


def read_rules(path: str | Path, *, follow: bool) -> str:
    """An ignore file's text, or "" where git would read none."""
    try:
        if not stat.S_ISREG(os.stat(path, follow_symlinks=follow).st_mode):
            return ""
        with open(path, "rb") as file:
            return os.fsdecode(file.read().removeprefix(b"\xef\xbb\xbf"))
    except OSError:
        return ""


@dataclass(frozen=True)
class GitIgnoreState:
    """What the user's own git says of a workspace. A plain folder has only global excludes."""

    root: Path
    excludes: str
    index_stamp: str
    """Changes when the set of tracked files may have; empty when nothing is tracked."""
    head: Head | None

    @classmethod
    def read(cls, root: Path) -> "GitIgnoreState":
        git = repository_git(root)
        # 128: no repository, a broken one, or one whose owner git distrusts.
        with (
            git.start("config", "--path", "core.excludesFile") as setting,
            git.start("rev-parse", *_ASKED) as asked,
        ):
            global_file, told = (
                os.fsdecode(each.output(accept=(0, 1, 128))) for each in (setting, asked)
            )
        global_file, answer = global_file.removesuffix("\n"), re.match(_ANSWER, told)
        local_file, index_file, commit, ref = answer.groups("") if answer else ("", "", "", "")
        files = [global_file or xdg_config_home() / "git/ignore", local_file]
        excludes = "\n".join(read_rules(root / file, follow=True) for file in files if file)
        # Undoing a turn must not take back the agent's own record of it.
        excludes = "\n".join([*own_file_patterns(), excludes])
        stamp = ""
        if index_file and os.path.isfile(root / index_file):
            found = os.stat(root / index_file)
            stamp = f"{found.st_ino} {found.st_ctime_ns} {found.st_size}"
        return cls(root, excludes, stamp, Head(ref, commit) if index_file else None)

    def tracked_though_ignored(self) -> list[str]:
        if not self.index_stamp:
            return []
        git = Git(self.root, settings=("core.ignoreCase=false",))
        try:
            return split_records(git.run("ls-files", "-z", "-c", "-i", "--exclude-standard"))
        except GitError:
            return []  # Checkpoints must go on working when an agent has damaged the repository.


def ignored(git: Git, paths: Collection[str]) -> set[str]:
    if not paths:
        return set()
    asked = join_records(f"./{path}" for path in paths)  # git reads a leading `:` as magic.
    found = git.run("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, accept=(0, 1))
    return {path[2:] for path in split_records(found)}


def ignored_then(objects: ObjectStore, manifest: Manifest, paths: Collection[str]) -> set[str]:
    """Those of `paths` that a snapshot's rules kept out of it. A folder's path ends in a slash."""
    paths = set(paths).difference(manifest.forced)
    if not paths or not manifest.has_ignore_rules:
        return set()
    with objects.scratch() as scratch:
        (scratch / "excludes").write_bytes(os.fsencode(manifest.excludes))
        (scratch / "tree").mkdir()
        for folder, text in manifest.rules.items():
            (scratch / "tree" / folder).mkdir(parents=True, exist_ok=True)
            (scratch / "tree" / folder / ".gitignore").write_bytes(os.fsencode(text))
        git = objects.git(f"core.excludesFile={scratch}/excludes", work_tree=scratch / "tree")
        return ignored(git, paths)
