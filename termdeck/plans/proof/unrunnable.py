"""Tell a check that cannot run at all from one that fails, and from one that awaits its step."""

import os
import re
import subprocess
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.run import CheckResult
from termdeck.core.shell import NOT_RUNNABLE
from termdeck.core.text import one_line
from termdeck.plans.model import Step
from termdeck.plans.proof.check_text import TASK_RUNNERS, first_program, programs_in
from termdeck.workspace.git import Git

_NO_PROGRAM = re.compile(
    r"([^\s:'‘]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied"
    r"|cannot execute|Exec format error|Is a directory)",
    re.IGNORECASE,
)
_PASSED_ON = re.compile(r"\] Error 12[67]$|exit code 12[67]\b", re.MULTILINE)
_NOTHING_TO_RUN = re.compile(
    r"python[\d.]*: No module named (\S+)|can't open file '([^']+)'|sh: \d+: (?:\.: )?cannot open "
    r"([^\s:]+)|No rule to make target [`']([^']+)'\.|Missing script: \"?([^\s\"]+)"
)
_MAY_BE_MALFORMED = re.compile(r"[^\w ./=:-]|^\s*(if|for|while|until|case)\b")
_TOOLS = frozenset(
    "pytest mypy ruff flake8 pylint black tox nox coverage pyright python python3 uv poetry".split()
    + "node npm npx pnpm yarn cargo go make cmake mvn gradle dotnet docker".split()
)
"""A missing one of these is hopeless even if the plan mentions it, since no step will write it."""
_PROVIDES = re.compile(
    r"\b(install|set ?up|scaffold|bootstrap|entry.?point|console.script|dependenc)", re.IGNORECASE
)


class Outlook(Enum):
    HOPELESS = auto()
    """No worker can be expected to mend it."""
    DOUBTFUL = auto()
    """It may be a typing error, or something that the step is to create. One worker may try."""
    AWAITED = auto()
    """The plan speaks of what is missing, so this is a check that fails like any other."""


@dataclass(frozen=True)
class Obstacle:
    command: str
    cause: str
    cure: str
    outlook: Outlook

    def __str__(self) -> str:
        return f"the check `{one_line(self.command, 100)}` cannot run ({self.cause})"


def obstacle_in(
    result: CheckResult, steps: Iterable[Step], folder: Path, checkout: Path
) -> Obstacle | None:
    """Why a check could not run, or None if it ran. `steps` may yet provide what it lacks.

    It blocks.
    """
    command = result.command
    if result.exit_code == 2 and (broken := bad_syntax([command])):
        return broken
    if not (found := _missing(result)):
        return None
    missing, cause = found
    missing = missing.removeprefix(f"{folder}/")
    name = re.compile(rf"(?<![\w-]){re.escape(os.path.basename(missing))}(?![\w-])")
    itself = re.compile(rf"`(accept: *)?{re.escape(command)}`")
    told = (itself.sub("", f"{step.title}\n{step.detail}") for step in steps)
    mentions = [text for text in told if name.search(text)]
    if any(map(_PROVIDES.search, mentions)):
        outlook = Outlook.AWAITED
    elif _is_left_behind(missing, folder, checkout):
        cure = "your checkout has that, but no commit does; commit it, or have each worktree get it"
        return Obstacle(
            command, cause, f"{cure} with `termdeck init --setup CMD`", Outlook.HOPELESS
        )
    elif missing in _TOOLS:
        outlook = Outlook.HOPELESS
    elif _is_program(missing, result):
        outlook = Outlook.DOUBTFUL if mentions else Outlook.HOPELESS
    elif mentions:
        outlook = Outlook.AWAITED
    else:
        unusable = result.exit_code in NOT_RUNNABLE and os.path.exists(folder / missing)
        outlook = Outlook.HOPELESS if unusable else Outlook.DOUBTFUL
    cure = f"provide {one_line(missing, 100)}, correct the check, or say in a step to install it"
    return Obstacle(command, cause, cure, outlook)


def bad_syntax(commands: Iterable[str]) -> Obstacle | None:
    """The first command that the shell cannot parse. It blocks, and runs none of them."""
    for command in filter(_MAY_BE_MALFORMED.search, commands):
        read = subprocess.run(["/bin/sh", "-n", "-c", command], capture_output=True, check=False)
        if read.returncode:
            cause = one_line(os.fsdecode(read.stderr), 200)
            return Obstacle(command, cause, "correct it", Outlook.HOPELESS)
    return None


def _missing(result: CheckResult) -> tuple[str, str] | None:
    """What the check lacks, and the line that says so."""
    if result.passed:
        return None
    not_run = result.exit_code in NOT_RUNNABLE or _PASSED_ON.search(result.output)
    for line in reversed(result.output.splitlines()):
        if not_run and (match := _NO_PROGRAM.search(line)):
            return match[1], one_line(line, 200)
        if match := _NOTHING_TO_RUN.search(line):
            missing = match[match.lastindex or 0]
            if os.path.basename(missing) in result.command:
                return missing, one_line(line, 200)
    if result.exit_code in NOT_RUNNABLE:
        return first_program(result.command) or "its program", f"exit {result.exit_code}"
    return None


def _is_left_behind(missing: str, folder: Path, checkout: Path) -> bool:
    """Whether the user's checkout has the file untracked, so that no worktree gets it."""
    for path in (missing, f"node_modules/.bin/{missing}"):
        if os.path.exists(checkout / path) and not os.path.exists(folder / path):
            return not Git(checkout).run("ls-tree", "HEAD", "--", path, accept=(0, 128))
    return False


def _is_program(missing: str, result: CheckResult) -> bool:
    """Whether it is a program to be installed, and not a file or function of the project's."""
    programs = programs_in(result.command)
    if ("/" in missing and not missing.startswith("/")) or not {".", "source"}.isdisjoint(programs):
        return False
    by_runner = not TASK_RUNNERS.isdisjoint(programs) and _NO_PROGRAM.search(result.output)
    return missing in programs or bool(by_runner)
