"""Where the paths of one command line lead, with links followed."""

import glob
import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from termdeck.agents.guard.script import ANY, ONE, as_typed


class NotOrdinary(Exception):
    """Says why a command is not allowed."""


class GuardedWorkspace:
    def __init__(self, root: str, handoff: str, writable: bool, cwd_known: bool) -> None:
        self.root = self.cwd = _real(root)
        self._cwd_known = cwd_known
        self._handoff, self._writable = _real(handoff), writable
        self._changed = False
        self._arrived: list[Path] = []
        """Folders and links that the line moves. What lies in them cannot be looked at yet."""

    def enter(self, word: str) -> None:
        """Go to a folder. The shell takes `..` by name, and programs take it after the link."""
        folder = self.resolve(word)
        if folder != _real(os.path.normpath(self.cwd / word)) or not folder.is_dir():
            raise NotOrdinary(f"`{word}` is not plainly a folder")
        if not folder.is_relative_to(self.root):
            raise NotOrdinary(f"`{word}` is outside the workspace")
        self.cwd = folder

    def expand(self, word: str) -> list[str]:
        """What the shell will make of it. A file's name may look like an option."""
        if ANY not in word and ONE not in word:
            return [word]
        dotted = (part for part in as_typed(word).split("/") if part[:1] == "." and part != "..")
        if self._changed or ANY * 2 in word or any(fnmatchcase("..", one) for one in dotted):
            raise NotOrdinary(f"what `{as_typed(word)}` matches cannot be known in advance")
        return sorted(glob.glob(as_typed(glob.escape(word)), root_dir=self.cwd)) or [as_typed(word)]

    def may_name(self, word: str) -> None:
        """An argument of a program that only reads. It may be a path, or an option with one."""
        for name in {word, word.partition("=")[2], re.sub(r"^-[A-Za-z]+", "", word)}:
            if name and name != os.devnull and os.path.lexists(path := self.resolve(name)):
                self._require_inside(path, name)

    def may_write(self, word: str) -> Path:
        return self._changing(self.resolve(word), word)

    def may_remove(self, word: str) -> Path:
        """A link itself is removed, unless a slash follows its name."""
        folder, name = os.path.split(word)
        if not (self._cwd_known or os.path.isdir(self.cwd / folder)):
            # So it is meant for another folder, where a link of that name may lead outside.
            raise NotOrdinary(f"there is no folder `{folder}` at the top of the workspace")
        path = self.resolve(word) if name in ("", ".", "..") else self.resolve(folder) / name
        if path in (self.root, self._handoff):
            raise NotOrdinary(f"`{word}` is the workspace itself")
        return self._changing(path, word)

    def receive(self, source: str, target: Path) -> None:
        if (self.cwd / source).is_symlink() or not (self.cwd / source).is_file():
            self._arrived.append(target)

    def resolve(self, word: str) -> Path:
        path = self.cwd / word
        on_the_way = (_real(one) for one in (path, *path.parents)) if self._arrived else ()
        if any(one in self._arrived for one in on_the_way):
            raise NotOrdinary(f"`{word}` is moved by the same line; use it in a line of its own")
        return _real(path)

    def _changing(self, path: Path, word: str) -> Path:
        if not self._writable:
            raise NotOrdinary("nothing may be changed")
        if ".git" in (part.casefold() for part in self._require_inside(path, word).parts):
            raise NotOrdinary(f"`{word}` belongs to git")
        self._changed = True
        return path

    def _require_inside(self, path: Path, word: str) -> Path:
        for top in (self.root, self._handoff):
            if path.is_relative_to(top):
                return path.relative_to(top)
        raise NotOrdinary(f"`{word}` is outside the workspace")


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
