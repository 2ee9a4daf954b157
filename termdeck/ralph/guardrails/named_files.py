"""The files that a command spells out. What it reaches in any other way cannot be known."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from termdeck.ralph.guardrails.launchers import options_in, program_of
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.guardrails.shell_scan import UNKNOWN, ShellCommand
from termdeck.ralph.outcomes import GuardrailViolation

_SCRATCH = re.compile(r"/tmp(/.*)?|/dev/(null|tty|stdout|stderr|(fd|shm|tcp|udp)/.*)")
_MOST_MATCHES = 200
_WRITES_ALL = ("tee", "touch", "mkdir", "truncate", "shred", "chmod", "chown")
_WRITES_LAST = ("cp", "install", "ln", "mv")
_REMOVES = ("rm", "rmdir", "unlink", "mv")


def written(commands: list[ShellCommand], cwd: Path, bounds: PathBounds) -> list[Path]:
    """The files that the commands redirect to, and what `cp`, `rm` and the like change.

    Raises GuardrailViolation for a place that the file tools may not write to.
    """
    found = []
    for command, folder in _in_their_folders(commands):
        for name, follow in _targets(command):
            spelled = os.path.join(folder, _expanded(name))
            ours = Path(os.path.normpath(spelled)).is_relative_to(bounds.root)
            scratch = not ours and _SCRATCH.fullmatch(os.path.normpath(spelled))
            if not (UNKNOWN in spelled or scratch):
                found.append(bounds.writable(os.path.join(cwd, spelled), follow))
    return [path for path in found if not os.path.isdir(path)]


def mentioned(commands: list[ShellCommand], cwd: Path, bounds: PathBounds) -> list[Path]:
    """The workspace's files among its arguments, any of which it may change."""
    found = []
    words = {
        os.path.join(cwd, folder, _expanded(word))
        for command, folder in _in_their_folders(commands)
        for word in command.words[1:]
        if UNKNOWN not in folder + word
    }
    for word in words:
        with suppress(GuardrailViolation):
            bounds.writable(word)
            for name in islice(glob.iglob(os.path.relpath(word, cwd), root_dir=cwd), _MOST_MATCHES):
                if os.path.isfile(path := bounds.writable(os.path.join(cwd, name))):
                    found.append(path)
    return found


def _in_their_folders(commands: list[ShellCommand]) -> Iterator[tuple[ShellCommand, str]]:
    """Each command, with the folder that `cd` has led to; unknown after a subshell's `cd`."""
    folder = ""
    for command in (one for one in commands if not one.foreign):
        yield command, folder
        program = program_of(command)
        if program in ("cd", "pushd", "popd"):
            name = next(iter(_operands(command)), "~" if command.words == ["cd"] else UNKNOWN)
            known = not command.nested and UNKNOWN not in name
            folder = os.path.join(folder, os.path.expanduser(name)) if known else UNKNOWN


def _targets(command: ShellCommand) -> Iterator[tuple[str, bool]]:
    """Each name, and whether a symlink of that name is written through."""
    program, operands = program_of(command), _operands(command)
    options = options_in(command.words)
    names = list(command.written)
    if program in _WRITES_ALL:
        names += operands
    elif program in _WRITES_LAST:
        into = operands[:1] if "-t" in options else operands[1:][-1:]
        yield from ((name, program != "ln") for name in into)
    elif program == "sed" and any(re.match("-i|--in-place", option) for option in options):
        names += operands[1:][-1:]
    elif program == "dd":
        names += [word.removeprefix("of=") for word in operands if word.startswith("of=")]
    yield from ((name, True) for name in names)
    if program in _REMOVES:
        yield from ((name, False) for name in operands)


def _operands(command: ShellCommand) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _expanded(name: str) -> str:
    return name if UNKNOWN in name else os.path.expanduser(name)
