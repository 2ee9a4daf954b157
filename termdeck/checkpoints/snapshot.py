"""A workspace at one moment: a git tree of its files, and a manifest of what git cannot hold."""

import hashlib
import json
import os
import stat
from collections.abc import Collection
from dataclasses import field, replace
from enum import StrEnum
from itertools import islice
from typing import Any, NamedTuple

from termdeck.checkpoints.head import Head
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.relative import lineage
from termdeck.core.dataclass import dataclass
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
    BUILT = "a build folder"
    CROWDED = "too many ignored files"
    BLOCKED = "something that stays is in its way"
    CHANGED_SINCE = "changed again since"
    FOREIGN = "not this turn's work"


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
    ignored: dict[str, FileEntry] | None = None
    """The copies of the other ignored files. None in a snapshot that version 0.1.0 took."""
    ignored_folders: dict[str, int] = field(default_factory=dict)
    ignored_left_out: dict[str, str] = field(default_factory=dict)
    """The `WhyLeftOut` for each ignored file or folder that has no copy."""
    stamps: dict[str, str] = field(default_factory=dict)
    """What shows a change to something with no copy: a file's size and time, or "" for a folder."""
    head: Head | None = None

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> "Manifest":
        copies = {path: copy and FileEntry(*copy) for path, copy in fields["first_copies"].items()}
        ignored, head = fields.get("ignored"), fields.get("head")
        return replace(
            cls(**fields),
            first_copies=copies,
            ignored=ignored and {path: FileEntry(*copy) for path, copy in ignored.items()},
            head=head and Head(*head),
        )

    @property
    def has_ignore_rules(self) -> bool:
        return bool(self.rules or self.excludes.strip())

    @property
    def unwatched(self) -> list[str]:
        """The folders, other than build folders, whose changes no snapshot shows."""
        reasons = self.ignored_left_out | self.uncovered
        blind = (WhyLeftOut.NESTED, WhyLeftOut.CROWDED)
        return sorted(p for p, why in reasons.items() if why in blind and not self.stamps.get(p))

    @property
    def all_folders(self) -> dict[str, int]:
        return self.ignored_folders | self.folders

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

    def why_no_copy(self, path: str) -> WhyLeftOut | None:
        """Why this snapshot lacks `path`, ignored or not. None means that it did not exist."""
        reasons = (self.ignored_left_out.get(step) for step in (*lineage(path), ""))
        return self.why_uncovered(path) or next((WhyLeftOut(why) for why in reasons if why), None)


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
    for path, copy in (manifest.ignored or {}).items():
        # The name is the same in every snapshot, which is how git finds versions to pack together.
        name = hashlib.blake2b(os.fsencode(path), digest_size=16).hexdigest()
        listing += f"100644 blob {copy.blob}\t{name}\n"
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
