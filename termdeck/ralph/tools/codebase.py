"""List and search the files that are not ignored, in a repository or a plain folder."""

import os
import tempfile
from pathlib import Path

from termdeck.ralph.endings import ToolFailure
from termdeck.workspace.git import Git, GitError, split_records

_FOUND_BYTES = 200_000
_MOST_MATCHES = 150
_LINE_CHARACTERS = 240


def visible_files(root: Path) -> list[str]:
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    try:
        if found := Git(root).run(*listing):
            names = {*split_records(found)}
            return sorted(name for name in names if os.path.lexists(root / name))
    except GitError:
        pass  # It is in no repository, but may have a .gitignore all the same.
    with tempfile.TemporaryDirectory() as scratch:
        Git(Path(scratch)).run("init", "--quiet", "--bare", "--template=")
        git = Git(root, {"GIT_DIR": scratch, "GIT_WORK_TREE": str(root)})
        return split_records(git.run(*listing))


def search_codebase(root: Path, pattern: str, path: Path) -> str:
    if "\0" in pattern or not path.exists():
        raise ToolFailure("There is no such path, or the pattern holds a NUL character.")
    folder = root if path.is_relative_to(root) else path if path.is_dir() else path.parent
    place = str(path.relative_to(folder))
    try:
        found = _grep(folder, "--perl-regexp", pattern, place)
    except GitError:  # Not every git is built with those.
        found = _grep(folder, "--extended-regexp", pattern, place)
    lines = [line[:_LINE_CHARACTERS] for line in found.split("\n")[:-1] or [found]]
    more = len(lines) > _MOST_MATCHES or len(found) >= _FOUND_BYTES
    ending = ["[There are more; narrow the search.]"] * more
    return "\n".join(lines[:_MOST_MATCHES] + ending) or "No line matches."


def _grep(folder: Path, dialect: str, pattern: str, place: str) -> str:
    git = Git(folder, {"GIT_LITERAL_PATHSPECS": "1"}, ("core.quotePath=false",))
    options = ("--no-index", "--exclude-standard", "-I", "-n", "--no-color", dialect)
    with git.start("grep", *options, "-e", pattern, "--", place) as running:
        assert running.process.stdout
        found = running.process.stdout.read(_FOUND_BYTES)
        if len(found) < _FOUND_BYTES:
            running.output(accept=(0, 1))
    return found.decode(errors="replace")
