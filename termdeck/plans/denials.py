"""What a step's workers were refused, and the option that would allow it."""

import os
import re
import shlex
from contextlib import suppress
from typing import NamedTuple

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.guard.script import read_script
from termdeck.core.run import StepRun
from termdeck.core.shell import UnreadableCommand

_AROUND_A_COMMAND = ("cd", "head", "tail", "grep")


class Denial(NamedTuple):
    what: str
    cure: str
    """Options for `plan run`, `plan retry` or `plan resume`."""


def denials_of(step: StepRun) -> list[Denial]:
    asked = (what for one in step.attempts if one.outcome for what in one.outcome.denied)
    return [_denial(what) for what in dict.fromkeys(asked)]


def _denial(what: str) -> Denial:
    if command := what.startswith("$ ") and what[2:]:
        return Denial(command, f"--allow {shlex.quote(_pattern(command))}")
    return Denial(what, "--permission full")


def _pattern(command: str) -> str:
    """A pattern for `--allow`. It takes any arguments where that is safe, since they will vary."""
    with suppress(UnreadableCommand):
        script = read_script(command)
        main = [one.words for one in script if one.words[0] not in _AROUND_A_COMMAND]
        if len(main) == 1 and all({*one.outputs} <= {os.devnull} for one in script):
            program, second, *_ = [*main[0], ""]
            start = [program, second] if re.fullmatch("[a-z][a-z-]*", second) else [program]
            if f"{program} *" in grants_for(command):
                return " ".join(start if start == main[0] else [*start, "*"])
    return command
