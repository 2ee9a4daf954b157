"""Read a plan's file into lines, within the limits on its size."""

import re
import stat
import zlib
from pathlib import Path

from termdeck.core.decoding import NotText, decode
from termdeck.core.errors import TermdeckError
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import BOX

SIZE_LIMIT = 1 << 20
LINE_LIMIT = 20_000
STEP_LIMIT = 2_000
_TOO_LARGE = f"the plan is larger than the limit of {SIZE_LIMIT >> 20} MB; split it"
_PROBLEMS_TOLD = 5

HEADING_TICK = " ✅"
"""What a finished step's heading gains, if the step has no box."""
LINE_END = re.compile(r"(\r\r\n|\r\n|\r|\n)")
UNSEEN = re.compile(r"[\ufeff\x1a]|\x1b\[[0-9;]*m")
"""Byte order marks, the end-of-file mark of DOS, and the colours of text from a terminal."""


class PlanError(TermdeckError):
    """A plan cannot run as it is written."""

    def __init__(self, *problems: PlanProblem, name: str = "") -> None:
        self.problems = tuple(sorted(problems))
        told = [str(problem) for problem in self.problems[:_PROBLEMS_TOLD]]
        if more := len(problems) - len(told):
            told.append(f"and {more} more")
        super().__init__((f"{name}: " if name else "") + " | ".join(told))


def refusal(text: str) -> PlanError:
    return PlanError(PlanProblem(0, text))


def check_step_count(steps: int) -> None:
    if steps > STEP_LIMIT:
        raise refusal(f"the plan has more than the limit of {STEP_LIMIT:,} steps; split it")


def read_source(path: Path) -> str:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refusal("this is not a file; name a plan")
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}; check the path") from error
    if len(data) > SIZE_LIMIT:
        raise refusal(_TOO_LARGE)
    try:
        return decode(data)
    except NotText as error:
        raise refusal(str(error)) from error


def lines_of(text: str) -> list[str]:
    """The lines, with plain spaces for no-break ones, and without invisible characters."""
    if len(text) > SIZE_LIMIT:
        raise refusal(_TOO_LARGE)
    if re.search("[\0\ud800-\udfff]", text):  # A goal from the command line was never decoded.
        raise refusal("this is not UTF-8 text; retype it")
    lines = LINE_END.split(text.replace("\xa0", " "))[::2]
    if len(lines) > LINE_LIMIT:
        raise refusal(f"the plan is longer than the limit of {LINE_LIMIT:,} lines; split it")
    # After the split: a CR and an LF with something invisible between them are two line ends.
    return [UNSEEN.sub("", line) for line in lines]


def fingerprint(text: str) -> int:
    """The same for two texts that differ only in which boxes are ticked."""
    return zlib.crc32(BOX.sub("[ ]", text).replace(HEADING_TICK, "").encode())
