"""Commits, branches, stashes and remotes."""

import re
from collections.abc import Iterator
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.workspace.commits import commit_of
from termdeck.workspace.files.names import shown
from termdeck.workspace.git import Git
from termdeck.workspace.pacing import paced_records
from termdeck.workspace.repository.checkout import checkout, safe_name


@dataclass(frozen=True)
class Commit:
    id: str
    committed_at: int
    author: str
    refs: str
    subject: str


@dataclass(frozen=True)
class Branch:
    name: str
    current: bool
    remote: bool
    upstream: str
    standing: str
    """How far it is ahead of or behind its upstream, in git's words."""
    subject: str


@dataclass(frozen=True)
class Stash:
    name: str
    id: str
    created_at: int
    subject: str


@dataclass(frozen=True)
class Remote:
    name: str
    url: str


def log(root: Path, start: str = "HEAD", limit: int = 200) -> list[Commit]:
    git = checkout(root)
    if start == "HEAD" and not commit_of(root, start):
        return []
    most = f"-{min(limit, 2**31 - 1)}"  # Beyond that, git's count wraps around.
    output = git.run(
        "log", "-z", most, "--format=%H%x00%ct%x00%an%x00%D%x00%s", safe_name(start), "--"
    )
    return [Commit(id, int(at), *rest) for id, at, *rest in _rows(output, 5)]


def message_of(root: Path, commit: str) -> str:
    return checkout(root).line("log", "-1", "--format=%B", safe_name(commit), "--").rstrip("\n")


def parent_of(root: Path, commit: str) -> str:
    """Its first parent; for a first commit, the empty tree."""
    git = checkout(root)
    return commit_of(root, f"{safe_name(commit)}^") or git.line(
        "hash-object", "-t", "tree", "--stdin"
    )


def fork_point(git: Git, one: str, other: str, *merged: str) -> str:
    """The merge base of `one` and `other`, as if `other` had merged the commits `merged`."""
    if found := git.line("merge-base", safe_name(one), safe_name(other), *merged, accept=(0, 1)):
        return found
    raise TermdeckError(f"{shown(other)} has no history in common with {shown(one)}")


def branches(root: Path) -> list[Branch]:
    """The local ones first, each kind by its newest commit."""
    fields = ("refname", "HEAD", "symref", "upstream:short", "upstream:track,nobracket", "subject")
    shape = "--format=" + "".join(f"%({name})%00" for name in fields)
    places = ("refs/heads", "refs/remotes")
    output = checkout(root).run("for-each-ref", "--sort=-committerdate", shape, *places)
    found = [
        Branch(ref.split("/", 2)[2], head == "*", ref.split("/")[1] == "remotes", *rest)
        for ref, head, alias, *rest in _rows(output, len(fields))
        if not alias
    ]
    return sorted(found, key=lambda branch: (branch.remote, not branch.current))


def stashes(root: Path) -> list[Stash]:
    output = checkout(root).run("stash", "list", "-z", "--format=%H%x00%ct%x00%gs")
    rows = enumerate(_rows(output, 3))
    return [Stash(f"stash@{{{n}}}", id, int(at), subject) for n, (id, at, subject) in rows]


def find_stash(root: Path, wanted: str) -> Stash:
    """Find it by number, name or id. Worktrees share one list, so only an id is stable."""
    for number, stash in enumerate(stashes(root)):
        if wanted in (str(number), stash.name, stash.id):
            return stash
    raise TermdeckError(f"there is no stash {shown(wanted)}; see `termdeck git stashes`")


def remotes(root: Path) -> list[Remote]:
    """A password or token in an address is left out."""
    listed = re.findall(r"(?m)^(.*)\t(.*) \(fetch\)", checkout(root).line("remote", "-v"))
    return [Remote(name, re.sub(r"(?<=://)[^/]*@", "", url)) for name, url in listed]


def _rows(output: bytes, size: int) -> Iterator[tuple[str, ...]]:
    """The records in groups of `size`: `zip` takes each group from the same iterator."""
    return zip(*[paced_records(output)] * size, strict=True)
