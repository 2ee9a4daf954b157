"""What a step's workers were refused, and the option that would allow it."""

import shlex
from typing import NamedTuple

from termdeck.core.run import StepRun


class Denial(NamedTuple):
    what: str
    cure: str
    """Options for `plan run`, `plan retry` or `plan resume`."""


def denials_of(step: StepRun) -> list[Denial]:
    asked = (what for one in step.attempts if one.outcome for what in one.outcome.denied)
    return [_denial(what) for what in dict.fromkeys(asked)]


def _denial(what: str) -> Denial:
    if command := what.startswith("$ ") and what[2:]:
        return Denial(command, f"--allow {shlex.quote(command)}")
    return Denial(what, "--permission full")
