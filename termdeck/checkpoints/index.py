"""The private git index, which tells which files have changed, and what is cached beside it."""

import json
import os
import stat
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace

from termdeck.checkpoints.folders import KnownFolders
from termdeck.checkpoints.objects import ObjectStore
from termdeck.checkpoints.snapshot import Manifest
from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.workspace.git import Git, GitError, join_records, split_records

_MANY_FILES = 100


@dataclass
class ScanCache:
    """What the last scan found. It names its git index, so saving it switches both at once."""

    index: str = ""
    snapshot: str = ""
    tree: str = ""
    manifest: Manifest = field(default_factory=Manifest)
    folders: KnownFolders = field(default_factory=KnownFolders)
    files: int = 0
    total_bytes: int = 0
    tracked: list[str] = field(default_factory=list)
    tracked_stamp: str = ""
    awaited: list[str] = field(default_factory=list)
    """Forced paths that are not in the index. git would not report their arrival."""
    ignored_stamps: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, objects: ObjectStore) -> "ScanCache":
        try:
            fields = json.loads((objects.folder / "cache.json").read_bytes())
            fields["manifest"] = Manifest.parse(fields["manifest"])
            fields["folders"] = KnownFolders(**fields["folders"])
            return cls(**fields)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return cls()

    def emptied(self) -> "ScanCache":
        """A cache that forces a full scan, but remembers which paths callers asked to cover."""
        kept = Manifest(usual=self.manifest.usual, first_copies=self.manifest.first_copies)
        return ScanCache(manifest=kept)

    def save(self, objects: ObjectStore) -> None:
        fields = vars(self) | {"manifest": vars(self.manifest), "folders": vars(self.folders)}
        replace_file(objects.folder / "cache.json", json.dumps(fields).encode())
        for index in objects.folder.glob("index-*"):
            if index.name != self.index:
                index.unlink(missing_ok=True)


@dataclass(frozen=True)
class GitIndexEntry:
    git_mode: str
    blob: str


def parse_changed(output: bytes) -> dict[str, GitIndexEntry]:
    """Read `git diff-files -z`."""
    records = split_records(output)
    pairs = zip((each[1:].split() for each in records[::2]), records[1::2], strict=True)
    return {path: GitIndexEntry(details[0], details[2]) for details, path in pairs}


def list_indexed(git: Git, *selection: str) -> dict[str, GitIndexEntry]:
    records = split_records(git.run("ls-files", "-z", "--stage", *selection))
    parts = (record.partition("\t") for record in records)
    return {path: GitIndexEntry(*details.split()[:2]) for details, _, path in parts}


def update_index(
    git: Git,
    before: Mapping[str, GitIndexEntry],
    files: Mapping[str, os.stat_result],
    unsettled: Collection[str],
) -> None:
    """Copy `files` into the store and the index, and drop the rest of `before`.

    `unsettled` files are entered without their timestamps, so git reports them as changed until
    a later scan finds them settled. That is what catches two edits within one tick.
    """
    many = len(files) > _MANY_FILES
    # One pack and one flush to disk, not one of each for every file.
    bulk = replace(git, settings=(*git.settings, "core.bigFileThreshold=0")) if many else git
    settled = [path for path in files if many or path not in unsettled]
    lines = [f"0 {'0' * 40}\t{path}" for path in before if path not in files]
    if settled:
        bulk.run("update-index", "-z", "--add", "--replace", "--stdin", stdin=join_records(settled))
    if many and unsettled:
        blobs = {path: each.blob for path, each in list_indexed(git).items() if path in unsettled}
    else:
        blobs = _copy(git, unsettled)
    for path, blob in blobs.items():
        git_mode = "100755" if files[path].st_mode & stat.S_IXUSR else "100644"
        if many or before.get(path) != GitIndexEntry(git_mode, blob):
            lines.append(f"{git_mode} {blob}\t{path}")
    if lines:
        git.run("update-index", "-z", "--replace", "--index-info", stdin=join_records(lines))


def copy_files(objects: ObjectStore, paths: Sequence[str]) -> dict[str, str]:
    """Copy files into the store alone. Returns the blob of each that could be read."""
    if not paths:
        return {}
    settings = ["core.bigFileThreshold=0"] if len(paths) > _MANY_FILES else []
    with objects.scratch() as scratch, suppress(GitError):
        git = objects.git(*settings, work_tree=objects.root, index=scratch / "index")
        git.run("update-index", "-z", "--add", "--remove", "--stdin", stdin=join_records(paths))
        return {path: each.blob for path, each in list_indexed(git).items()}
    # One that is unreadable, or that a running program keeps changing, must not cost the others.
    half = len(paths) // 2
    return copy_files(objects, paths[:half]) | copy_files(objects, paths[half:]) if half else {}


def _copy(git: Git, paths: Collection[str]) -> dict[str, str]:
    if not paths:
        return {}
    blobs = git.line("hash-object", "-w", "--no-filters", "--", *paths).split()
    return dict(zip(paths, blobs, strict=True))
