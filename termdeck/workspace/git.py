"""Run git so that it starts none of the user's programs and takes no lock that an agent needs."""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.workspace.pacing import lower_priority

TIMEOUT_SECONDS = 600
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-renames")

_NESTED_GIT = Path(__file__).with_name("nested_git") / "git"
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
_ENVIRONMENT = (
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    # A partial clone fetches what it lacks, even in a command that only reads.
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("LC_ALL", "C"),
)


class GitMissing(TermdeckError):
    """There is no git to run."""


class GitError(TermdeckError):
    """git ran, and failed."""


@dataclass(frozen=True)
class GitProcess:
    """A git command that has been started."""

    command: str
    process: subprocess.Popen[bytes]

    def output(self, stdin: bytes = b"", accept: Collection[int] = (0,)) -> bytes:
        try:
            output, complaint = self.process.communicate(stdin, TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise GitError(f"git {self.command} took over {TIMEOUT_SECONDS} seconds") from None
        if self.process.returncode not in accept:
            cause = one_line(os.fsdecode(complaint[-400:]), 400)
            raise GitError(f"git {self.command} failed: {cause or self.process.returncode}")
        return output


@dataclass(frozen=True)
class Git:
    """git in `folder`, without the caller's GIT_* variables, hooks, fsmonitor or network.

    A repository's own filters and diff drivers still apply to commands that read file contents.
    Those of a repository inside it do not: see `nested_git/git`.
    """

    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict)
    settings: tuple[str, ...] = ()
    low_priority: bool = False
    """Run at low priority, to keep typing quick. Only for reading: Ctrl+C does not reach it."""
    nested: bool = False
    """`folder` is a repository inside the workspace, whose own filters are not to be run."""

    def run(self, *arguments: str, stdin: bytes = b"", accept: Collection[int] = (0,)) -> bytes:
        with self.start(*arguments) as running:
            return running.output(stdin, accept)

    def line(self, *arguments: str, stdin: bytes = b"", accept: Collection[int] = (0,)) -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin, accept=accept)).removesuffix("\n")

    @contextmanager
    def start(self, *arguments: str) -> Iterator[GitProcess]:
        """Run a command beside the caller. It is ended if its output was never asked for."""
        program = shutil.which("git")
        if program is None:
            raise GitMissing("git is not on the PATH; install git")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
        settings = [word for setting in self.settings for word in ("-c", setting)]
        program = os.path.abspath(program)
        inherited |= {"GIT_EXEC_PATH": str(_NESTED_GIT.parent), "TERMDECK_GIT": program}
        if self.nested:
            program, inherited["GIT_DIR"] = str(_NESTED_GIT), ".git"
        try:
            process = subprocess.Popen(
                [program, *_OPTIONS, *settings, *arguments],
                cwd=self.folder,
                env={**inherited, **dict(_ENVIRONMENT), **self.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=self.low_priority,
            )
        except OSError as error:
            where = one_line(str(self.folder))
            raise GitError(f"cannot run git in {where}: {error.strerror}") from error
        with process:
            try:
                if self.low_priority:
                    lower_priority(process.pid)
                yield GitProcess(arguments[0], process)
            finally:
                process.kill()


def split_records(output: bytes) -> list[str]:
    """The records that git writes under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def join_records(records: Iterable[str]) -> bytes:
    """The records that git reads under `-z`."""
    return os.fsencode("".join(f"{record}\0" for record in records))
