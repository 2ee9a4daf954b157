"""The files that a command spells out. What it reaches in any other way cannot be known."""

import glob
import os
from contextlib import suppress
from itertools import islice
from pathlib import Path

from termdeck.ralph.endings import Violation
from termdeck.ralph.guardrails.launchers import program_of
from termdeck.ralph.guardrails.paths import Bounds
from termdeck.ralph.guardrails.shell_scan import UNKNOWN, Command

_SCRATCH = ("/dev/", "/tmp/")
_MOST_MATCHES = 200


def redirected(commands: list[Command], cwd: Path, bounds: Bounds) -> list[Path]:
    """Where its output goes. Raises Violation for a place that the file tools may not write to."""
    names = [name for one in commands for name in one.written]
    names += [word for one in commands if program_of(one) == "tee" for word in one.words[1:]]
    moves = any(program_of(one) in ("cd", "pushd") for one in commands)
    return [
        bounds.writable(os.path.join(cwd, os.path.expanduser(name)))
        for name in names
        if UNKNOWN not in name
        and not name.startswith("-")
        and not os.path.normpath(name).startswith(_SCRATCH)
        and (name.startswith(("/", "~")) or not moves)
    ]


def mentioned(commands: list[Command], cwd: Path, bounds: Bounds) -> list[Path]:
    """The workspace's files among its arguments, any of which it may change."""
    found = []
    for word in {word for one in commands for word in one.words[1:] if UNKNOWN not in word}:
        with suppress(Violation):
            bounds.writable(os.path.join(cwd, word))
            for name in islice(glob.iglob(word, root_dir=cwd), _MOST_MATCHES):
                if os.path.isfile(path := bounds.writable(os.path.join(cwd, name))):
                    found.append(path)
    return found
