"""Commit some edits in a checkout, and none of the user's own beside them. Every call blocks.

An edit is a file before and after. The difference between those two is made again in the file that
HEAD has, and in the one that is staged. What the user had changed before is in neither result.
"""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.hunks import changed_spans, git_lines
from termdeck.workspace.commits import commit_of
from termdeck.workspace.git import PLAIN_DIFF, Git, join_records, split_records

LINK_MODE = "120000"


class Version(NamedTuple):
    """A file as git stores it."""

    mode: str
    blob: str


class FileEdit(NamedTuple):
    """None stands for no file."""

    before: Version | None
    after: Version | None


class Entangled(Exception):
    """An edit changes lines that are the user's own."""


@dataclass
class Separated:
    parent: str
    """HEAD; empty in a new repository."""
    committed: dict[str, Version | None] = field(default_factory=dict)
    staged: dict[str, Version | None] = field(default_factory=dict)
    entangled: list[str] = field(default_factory=list)


class OwnLines:
    def __init__(self, checkout: Path) -> None:
        self._git = Git(checkout, {"GIT_LITERAL_PATHSPECS": "1"})

    def version(self, path: str, mode: str, content: bytes) -> Version:
        """Store a working file's content, through its filters."""
        filters = "--no-filters" if mode == LINK_MODE else f"--path={path}"
        return Version(mode, self._git.line("hash-object", "-w", filters, "--stdin", stdin=content))

    def separate(self, edits: Mapping[str, Sequence[FileEdit]]) -> Separated:
        found = Separated(commit_of(self._git.folder, "HEAD"))
        head = self._versions(edits, 2, "ls-tree", "-rz", found.parent) if found.parent else {}
        index = self._versions(edits, 1, "ls-files", "-z", "--stage")
        ignored = self._ignored(edits.keys() - head.keys() - index.keys())
        for path in sorted(edits.keys() - ignored):
            old = new = head.get(path)
            try:
                for edit in edits[path]:
                    new = self._made_in(new, edit, path)
                if new != old:
                    staged = self._staged(index.get(path), FileEdit(old, new), edits[path], path)
                    found.committed[path], found.staged[path] = new, staged
            except Entangled:
                found.entangled.append(path)
        return found

    def revise(self, separated: Separated, path: str, change: Callable[[bytes], bytes]) -> None:
        """Add a change that can be made in any version of a file, if git has the file."""
        head = (
            self._versions([path], 2, "ls-tree", separated.parent, "-z", "--", path)
            if separated.parent
            else {}
        )
        index = self._versions([path], 1, "ls-files", "-z", "--stage", "--", path)
        for versions, found in ((head, separated.committed), (index, separated.staged)):
            if (old := versions.get(path)) and old.mode != LINK_MODE:
                content = self._git.run("cat-file", "--filters", f"--path={path}", old.blob)
                if (changed := change(content)) != content:
                    found[path] = self.version(path, old.mode, changed)

    def write_index(self, separated: Separated, index: Path) -> str:
        """Fill a new index file with what is to be committed. Returns its tree."""
        index.unlink(missing_ok=True)
        git = Git(self._git.folder, {"GIT_INDEX_FILE": str(index)}, ("core.splitIndex=false",))
        git.run("read-tree", separated.parent or "--empty")
        git.run("update-index", "-z", "--index-info", stdin=self.index_info(separated.committed))
        return git.line("write-tree")

    def index_info(self, versions: Mapping[str, Version | None]) -> bytes:
        """For `update-index`. Removals come first, since a folder may take a file's place."""
        gone = Version("0", self._git.line("hash-object", "--stdin"))
        ordered = sorted(versions, key=lambda path: versions[path] is not None)
        return join_records(f"{' '.join(versions[path] or gone)}\t{path}" for path in ordered)

    def _staged(
        self, staged: Version | None, committed: FileEdit, edits: Sequence[FileEdit], path: str
    ) -> Version | None:
        if staged == edits[-1].after:
            return staged
        try:
            return self._made_in(staged, committed, path)
        except Entangled:
            if edits[0].before != committed.before:
                raise
            return committed.after  # The user had changed nothing, so the editor staged that.

    def _made_in(self, onto: Version | None, edit: FileEdit, path: str) -> Version | None:
        before, after = edit
        if before == after or onto == after:
            return onto
        if before == onto:
            return after
        if before and onto and not after and before.blob == onto.blob:
            return None
        if not (before and after and onto):
            raise Entangled
        mode = onto.mode if before.mode == after.mode else after.mode
        if before.blob == onto.blob or before.blob == after.blob:
            return Version(mode, after.blob if before.blob == onto.blob else onto.blob)
        if LINK_MODE in (before.mode, after.mode, onto.mode):
            raise Entangled
        read = ("cat-file", "--filters", f"--path={path}")
        texts = [self._git.run(*read, one.blob) for one in (before, after, onto)]
        return self.version(path, mode, transplanted(*texts))

    def _versions(self, paths: Iterable[str], column: int, *listing: str) -> dict[str, Version]:
        wanted = set(paths)
        entries = (record.partition("\t") for record in split_records(self._git.run(*listing)))
        return {
            path: Version(fields.split()[0], fields.split()[column])
            for fields, _, path in entries
            if path in wanted
        }

    def _ignored(self, paths: Iterable[str]) -> set[str]:
        asked = join_records(f"./{path}" for path in paths)
        git, command = Git(self._git.folder), ("check-ignore", "-z", "--stdin")
        named = split_records(git.run(*command, stdin=asked, accept=(0, 1, 128))) if asked else []
        return {name.removeprefix("./") for name in named}


def transplanted(before: bytes, after: bytes, onto: bytes) -> bytes:
    """`onto`, changed as `before` was. Unlike a merge, it takes changes to neighbouring lines."""
    theirs, lines, new = _hunks(before, onto), git_lines(onto), git_lines(after)
    for old, replacement in reversed(_hunks(before, after)):
        if any(old.start < own.stop and own.start < old.stop for own, _ in theirs):
            raise Entangled
        shifts = [there.stop - own.stop for own, there in theirs if own.stop <= old.start]
        shift = shifts[-1] if shifts else 0
        lines[old.start + shift : old.stop + shift] = new[replacement]
    ended = (line if line.endswith(b"\n") else line + b"\n" for line in lines[:-1])
    return b"".join([*ended, *lines[-1:]])


def _hunks(old: bytes, new: bytes) -> list[tuple[slice, slice]]:
    """The numbers of the lines that differ, on each side and from 0."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "old").write_bytes(old)
        Path(scratch, "new").write_bytes(new)
        options = ("--no-index", "-U0", "--inter-hunk-context=0", *PLAIN_DIFF)
        git = Git(Path(scratch), settings=("core.autocrlf=false", "core.attributesFile=/dev/null"))
        found = changed_spans(git.run("diff", *options, "old", "new", accept=(0, 1)))
    if old != new and not found:
        raise Entangled  # A binary file has no lines to tell apart.
    return found
