"""A plan file's bytes as lines, and back, however the file was saved."""

import re
import stat
import zlib
from pathlib import Path
from typing import NamedTuple

from termdeck.core.decoding import encoding_of
from termdeck.core.errors import TermdeckError
from termdeck.plans.model import PlanProblem
from termdeck.plans.parsing.blocks import BOX

SIZE_LIMIT = 1 << 20
LINE_LIMIT = 20_000
STEP_LIMIT = 2_000
_TOO_LARGE = f"the plan is larger than the limit of {SIZE_LIMIT >> 20} MB; split it"
_PROBLEMS_TOLD = 5

LINE_END = re.compile(r"(\r\r\n|\r\n|\r|\n)")
UNSEEN = re.compile(r"[\ufeff\x1a]|\x1b\[[0-9;]*m")
"""Byte order marks, the end-of-file mark of DOS, and the colours of text from a terminal."""
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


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


class Encoding(NamedTuple):
    """Decoding and then encoding gives the same bytes, with any mark and any stray byte."""

    name: str
    errors: str

    @classmethod
    def of(cls, data: bytes) -> "Encoding":
        name = encoding_of(data)
        return cls(name, "surrogateescape" if name == "utf-8" else "surrogatepass")

    def decode(self, data: bytes) -> str:
        try:
            return data.decode(*self)
        except UnicodeDecodeError as error:
            raise refusal("this is not a text file; save the plan as UTF-8 markdown") from error


def read_source(path: Path) -> str:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise refusal("this is not a file; name a markdown file")
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise refusal(f"cannot be read: {error.strerror}; check the path") from error
    if len(data) > SIZE_LIMIT:
        raise refusal(_TOO_LARGE)
    return Encoding.of(data).decode(data)


def lines_of(text: str) -> list[str]:
    """With plain spaces, and nothing unseen. Bytes that were not UTF-8 are read as Windows-1252."""
    if len(text) > SIZE_LIMIT:
        raise refusal(_TOO_LARGE)
    if "\0" in text:
        raise refusal("this is not a text file; save the plan as UTF-8 markdown")
    text = _STRAY_BYTE.sub(lambda m: bytes([ord(m[0]) & 0xFF]).decode("cp1252", "replace"), text)
    lines = LINE_END.split(text.replace("\xa0", " "))[::2]
    if len(lines) > LINE_LIMIT:
        raise refusal(f"the plan is longer than the limit of {LINE_LIMIT:,} lines; split it")
    # Only now, or a line end on each side of something unseen would be taken for one.
    return [UNSEEN.sub("", line) for line in lines]


def fingerprint(text: str) -> int:
    """The same for two texts that differ only in which boxes are ticked."""
    return zlib.crc32(BOX.sub("[ ]", text).encode("utf-8", "surrogatepass"))
