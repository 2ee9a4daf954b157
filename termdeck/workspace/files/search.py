"""Search a workspace with ripgrep, or with git's grep where that is missing."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import one_line
from termdeck.workspace.files.names import explained
from termdeck.workspace.git import Git
from termdeck.workspace.pacing import lower_priority, paced

_LONGEST_TEXT = 500
# ripgrep writes a line of its own when a file turns out to be binary after a match.
_HIT = re.compile(rb"(?:[^\0]*: WARNING: stopped [^\n]*\n)?([^\0]*)\0(\d+)[:\0]([^\n]*)\n")
_RIPGREP = (
    "--no-config",
    "--no-messages",
    "--no-require-git",
    "--hidden",
    "--glob=!.git",
    "--null",
)


class FileHit(NamedTuple):
    path: str
    line: int
    text: str


@dataclass(frozen=True)
class FileQuery:
    text: str
    regex: bool = False
    word: bool = False
    globs: tuple[str, ...] = ()
    """One without a slash names files or folders at any depth; a leading `!` leaves them out."""

    @property
    def ignores_case(self) -> bool:
        letters = re.sub(r"\\.", "", self.text) if self.regex else self.text
        return letters == letters.lower()

    def admits(self, path: str) -> bool:
        wanted = [glob for glob in self.globs if glob[:1] != "!"]
        unwanted = [glob[1:] for glob in self.globs if glob[:1] == "!"]
        if any(_matches(path, glob) for glob in unwanted):
            return False
        return not wanted or any(_matches(path, glob) for glob in wanted)


def _matches(path: str, glob: str) -> bool:
    glob = glob.removeprefix("./").rstrip("/")
    if "/" not in glob:
        return any(fnmatchcase(part, glob) for part in path.split("/"))
    glob = glob.lstrip("/").replace("**/", "*")
    return fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*")


def _whole_hits(data: bytes) -> Iterator[re.Match[bytes]]:
    at = 0
    while found := _HIT.match(data, at):
        at = found.end()
        yield found


@contextmanager
def ripgrep(root: Path, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    with explained("search", root):
        process = subprocess.Popen(
            ["rg", *_RIPGREP, *arguments],
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    with process:
        try:
            lower_priority(process.pid)
            yield process
        finally:
            process.kill()


class FileSearch:
    def __init__(self, root: Path, query: FileQuery) -> None:
        if not query.text or "\n" in query.text or "\0" in query.text:
            raise UsageError("a search takes one line of text")
        self._root, self._query = root, query
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def stop(self) -> None:
        """End the search. Any thread may call this."""
        self._stopped = True
        if self._process:
            self._process.kill()

    def hits(self, limit: int | None = None) -> Iterator[FileHit]:
        """The hits as they are found. Those of one file come together."""
        if limit is not None and limit < 1:
            raise UsageError("--limit must be at least 1")
        return islice(self._all_hits(), limit and min(limit, sys.maxsize))

    def _all_hits(self) -> Iterator[FileHit]:
        with ExitStack() as stack:
            process = self._process = self._start(stack)
            assert process.stdout and process.stderr
            pending = bytearray()
            while not self._stopped and (data := os.read(process.stdout.fileno(), 1 << 16)):
                pending += data
                if b"\n" in data:
                    yield from self._take(pending)
            if not self._stopped:
                complaint = process.stderr.read()
                if process.wait() > 1 and complaint:
                    cause = one_line(os.fsdecode(complaint), 300)
                    raise TermdeckError(f"cannot search: {cause}")

    def _take(self, pending: bytearray) -> Iterator[FileHit]:
        data, at = bytes(pending), 0
        path, admitted = "", False
        for found in paced(_whole_hits(data)):
            at = found.end()
            if path != (name := os.fsdecode(found[1]).removeprefix("./")):
                path, admitted = name, self._query.admits(name)
            if admitted:
                text = found[3][: 4 * _LONGEST_TEXT].decode("utf-8-sig", "replace")
                yield FileHit(path, int(found[2]), text.removesuffix("\r")[:_LONGEST_TEXT])
        del pending[:at]

    def _start(self, stack: ExitStack) -> subprocess.Popen[bytes]:
        query = self._query
        flags = {"-i": query.ignores_case, "-w": query.word, "-F": not query.regex}
        shared = ["-n", "--color=never", *(flag for flag in flags if flags[flag]), "-e", query.text]
        if shutil.which("rg"):
            # Globs are applied to the hits, since ripgrep's own would override the ignore files.
            options = ("--no-heading", "--with-filename", "--line-buffered")
            long_lines = (f"--max-columns={4 * _LONGEST_TEXT}", "--max-columns-preview")
            return stack.enter_context(ripgrep(self._root, *options, *long_lines, *shared, "."))
        if not shutil.which("git"):
            raise TermdeckError("searching needs ripgrep or git; install either")
        where = "--untracked" if (self._root / ".git").exists() else "--no-index"
        settings = ("grep.column=false", "grep.fullName=false")
        git = Git(self._root, {"LC_ALL": "C.UTF-8"}, settings, low_priority=True)
        words = ("-z", "-I", where, "--exclude-standard", *(["-P"] if query.regex else []), *shared)
        return stack.enter_context(git.start("grep", *words)).process
