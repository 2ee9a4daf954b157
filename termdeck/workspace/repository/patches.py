"""Patches: of a changed file, between two commits, and their hunks."""

import hashlib
import os
import re
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.workspace.files.contents import MOST_BYTES
from termdeck.workspace.files.names import shown
from termdeck.workspace.git import PLAIN_DIFF, Git
from termdeck.workspace.pacing import paced_records
from termdeck.workspace.repository.checkout import checkout
from termdeck.workspace.repository.status import StatusEntry

_SHAPE = (
    "-U3",
    "--inter-hunk-context=0",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--submodule=short",
)
RENAMES = "--find-renames"
_RANGES = re.compile(r"@@ -(\d+)(,\d+)? \+(\d+)(,\d+)? @@")


class FileStat(NamedTuple):
    path: str
    letter: str
    added: int
    removed: int
    source: str = ""
    """Its path before a rename."""
    contents: str = ""
    """Its modes and the ids of its contents, on both sides."""


@dataclass(frozen=True)
class Hunk:
    header: str
    """The lines that name its file."""
    text: str

    @property
    def id(self) -> str:
        """A hash of its text, so that nobody acts on what they have not seen."""
        return "h" + hashlib.sha256(os.fsencode(self.text)).hexdigest()[:10]

    @property
    def line(self) -> int:
        """The line of its first change, in the new file."""
        ranges, rows = _RANGES.match(self.text), self.text.split("\n")[1:]
        context = next((at for at, row in enumerate(rows) if row[:1] in "+-"), 0)
        return max(1, int(ranges[3]) + context) if ranges else 1

    @property
    def is_whole_file(self) -> bool:
        return "\nnew file mode " in self.header or "\ndeleted file mode " in self.header

    def alone(self, reverse: bool) -> bytes:
        """A patch of this hunk alone. Both sides get the same first line, where git then looks."""
        start = r"\3" if reverse else r"\1"
        text = _RANGES.sub(rf"@@ -{start}\2 +{start}\4 @@", self.text, count=1)
        return os.fsencode(re.sub(r"(?m)^(old|new) mode .*\n", "", self.header) + text)


def hunks_of(patch: str) -> list[Hunk]:
    header, *texts = re.split(r"(?m)^(?=@@ )", patch)
    return [Hunk(header, text) for text in texts]


def find_hunk(patch: str, wanted: str) -> Hunk:
    """Find a hunk by its id, or by its number from 1."""
    for number, hunk in enumerate(hunks_of(patch), 1):
        if wanted in (hunk.id, str(number)):
            return hunk
    raise TermdeckError(f"there is no hunk {shown(wanted)} now; look at the diff again")


def change_patch(root: Path, change: StatusEntry, staged: bool) -> str:
    git = checkout(root)
    if change.untracked and change.submodule:
        return "A repository of its own.\n"
    if change.untracked and (root / change.path).is_symlink():
        return f"A link to {shown(os.readlink(root / change.path))}\n"
    if change.untracked:
        name = "./-" if change.path == "-" else change.path  # Or git would read its input.
        return _patch(git, "--no-index", "--", os.devnull, name)
    if change.conflict:
        return _patch(git, "HEAD", "--", change.path)
    return _patch(git, *(["--cached"] if staged else []), "--", change.path)


def patch_between(git: Git, old: str, new: str, file: FileStat) -> str:
    if file.source:
        return _patch(git, RENAMES, old, new, "--", file.source, file.path)
    return _patch(git, old, new, "--", file.path)


def patch_since(git: Git, commit: str, path: str) -> str:
    """From that commit to the file as it is now."""
    return _patch(git, commit, "--", path)


def patches_between(git: Git, old: str, new: str) -> list[tuple[FileStat, str]]:
    """The patch of each changed file, with no limit on its size."""
    output = os.fsdecode(git.run("diff", *PLAIN_DIFF, *_SHAPE, old, new, "--"))
    sections = re.split(r"(?m)^(?=diff --git )", output)[1:]
    # A file that has become a link, or the reverse, has two under the same heading.
    by_file = groupby(sections, lambda section: section.partition("\n")[0])
    return list(zip(file_stats(git, old, new), ["".join(each) for _, each in by_file], strict=True))


def file_stats(git: Git, *sides: str) -> list[FileStat]:
    """The files of `git diff SIDES`."""
    output = git.run("diff", *PLAIN_DIFF, "--raw", "--no-abbrev", "--numstat", "-z", *sides, "--")
    records, raw, found = paced_records(output), {}, []
    for record in records:
        if record.startswith(":"):
            contents, letter = record.rsplit(" ", 1)
            source = next(records) if letter[0] == "R" else ""
            raw[next(records)] = (letter[0], source, contents)
        else:
            added, removed, path = record.split("\t", 2)
            if not path:  # A rename, whose two names follow.
                _, path = next(records), next(records)
            letter, source, contents = raw.get(path, ("M", "", ""))
            more, fewer = (int(size) if size.isdigit() else 0 for size in (added, removed))
            found.append(FileStat(path, letter, more, fewer, source, contents))
    return found


def _patch(git: Git, *arguments: str) -> str:
    with git.start("diff", *PLAIN_DIFF, *_SHAPE, *arguments) as running:
        assert running.process.stdout
        output = running.process.stdout.read(MOST_BYTES + 1)
        if len(output) > MOST_BYTES:
            return f"This change is over {MOST_BYTES >> 20} MiB, and is not shown.\n"
        running.output(accept=(0, 1))
    return os.fsdecode(output)
