"""A workspace at one moment: a git tree of its files, and a manifest of what git cannot hold."""

import json
import stat
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple

from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import lineage
from termdeck.workspace.git import split_records

SYMLINK = stat.S_IFLNK
_PATHS_PER_COMMAND = 500


class FileEntry(NamedTuple):
    """A file or symlink: its type and permission bits, and the id of its content."""

    mode: int
    blob: str


class WhyLeftOut(StrEnum):
    """Why something is left out of a snapshot, or left alone by a revert."""

    IGNORED = "ignored"
    OVERSIZED = "too large"
    NESTED = "a nested repository"
    UNREADABLE = "unreadable"
    SPECIAL = "not a regular file"
    RESERVED = "a name that git reserves"
    OWN = "termdeck's own data"
    LATE = "changed before it could be copied"
    BLOCKED = "something that stays is in its way"


@dataclass
class Manifest:
    usual: list[int] = field(default_factory=list)
    """The permissions of most plain files, and of most executable ones."""
    modes: dict[str, int] = field(default_factory=dict)
    """The permissions of the other files."""
    folders: dict[str, int] = field(default_factory=dict)
    uncovered: dict[str, str] = field(default_factory=dict)
    """The `WhyLeftOut` for each file or folder that has no copy although it is not ignored."""
    excludes: str = ""
    """The global excludes file, then the repository's info/exclude."""
    rules: dict[str, str] = field(default_factory=dict)
    """The .gitignore of each folder that has one; it may well ignore itself."""
    forced: list[str] = field(default_factory=list)
    """Paths that are covered although they are ignored."""
    first_copies: dict[str, FileEntry | None] = field(default_factory=dict)
    """What each path that a caller asked to cover held when it first asked."""

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Manifest":
        copies = {path: copy and FileEntry(*copy) for path, copy in fields["first_copies"].items()}
        return replace(cls(**fields), first_copies=copies)

    def entry(self, path: str, git_mode: str, blob: str) -> FileEntry | None:
        """An entry as git lists it, with its full permissions."""
        if git_mode == "120000":
            return FileEntry(SYMLINK, blob)
        if git_mode not in ("100644", "100755"):
            return None
        return FileEntry(
            stat.S_IFREG | self.modes.get(path, self.usual[git_mode == "100755"]), blob
        )

    def why_uncovered(self, path: str) -> WhyLeftOut | None:
        found = next((step for step in lineage(path) if step in self.uncovered), None)
        return WhyLeftOut(self.uncovered[found]) if found else None


@dataclass(frozen=True)
class Snapshot:
    id: str
    manifest: Manifest

    @property
    def tree(self) -> str:
        return f"{self.id}:files"


def save_snapshot(objects: ObjectStore, tree: str, manifest: Manifest) -> Snapshot:
    blob = objects.write(json.dumps(vars(manifest), sort_keys=True).encode())
    copies = {copy.blob for copy in manifest.first_copies.values() if copy}
    listing = f"040000 tree {tree}\tfiles\n100644 blob {blob}\tmanifest\n"
    listing += "".join(f"100644 blob {copy}\t{copy}\n" for copy in copies)
    return Snapshot(objects.git().line("mktree", stdin=listing.encode()), manifest)


def load_snapshot(objects: ObjectStore, snapshot: str) -> Snapshot:
    return Snapshot(snapshot, Manifest.parse(json.loads(objects.read(f"{snapshot}:manifest"))))


def entries(
    objects: ObjectStore, tree: str, manifest: Manifest, paths: Collection[str] | None
) -> dict[str, FileEntry]:
    """Those of `paths` that are files in `tree`; with None, all its files."""
    if paths is not None and not paths:
        return {}
    few = list(islice(paths or (), _PATHS_PER_COMMAND + 1))
    wanted = [f":(literal){path}" for path in few] if len(few) <= _PATHS_PER_COMMAND else []
    found = {}
    for record in split_records(objects.git().run("ls-tree", "-r", "-z", tree, "--", *wanted)):
        details, _, path = record.partition("\t")
        if paths is None or path in paths:
            git_mode, _, blob = details.split()
            if entry := manifest.entry(path, git_mode, blob):
                found[path] = entry
    return found
