"""The command that reaches a machine."""

import shlex
from collections.abc import Sequence

from termdeck.core.machine import Machine
from termdeck.core.paths import Paths


def command_on(paths: Paths, machine: Machine, words: Sequence[str]) -> list[str]:
    """Runs `words` there, with its standard input and output. It never asks for anything."""
    if machine.via:
        return [*machine.via, *words]
    return ["ssh", "-T", "-o", "BatchMode=yes", "--", machine.destination, shlex.join(words)]
