"""The words with which any program can signal, alone on a line or as `<<<RALPHTERM:WORD>>>`."""

import re
from collections.abc import Iterator

from termdeck.core.dataclass import dataclass
from termdeck.core.signal import SignalKind

KINDS = {
    "COMPLETED": SignalKind.COMPLETED,
    "FAILED": SignalKind.FAILED,
    "QUESTION": SignalKind.QUESTION,
    "PLAN_READY": SignalKind.PLAN_READY,
    "REVIEW_DONE": SignalKind.REVIEW_DONE,
}
_WORDS = "|".join(KINDS)
_MARKER = re.compile(
    rf"[\s●⏺•*`]*(?:(?P<bare>{_WORDS})|<<<RALPHTERM:(?P<tagged>{_WORDS})(?::(?P<text>.*))?>>>)[\s*`]*"
)
_SOUGHT = [(word.encode(), re.compile(word.encode() + rb"(?! +[!-)+-_a-~])")) for word in KINDS]
_MOVE = r"\x1b\[[0-9;]*[HfABEFd]"
_NEW_ROW = re.compile(rf"{_MOVE}|\r+\n?")
_UP_TO_LAST_MOVE = re.compile(f".*{_MOVE}".encode())
_GAP = re.compile(r"\x1b\[\d*[CG]")
_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


@dataclass(frozen=True)
class Marker:
    word: str
    text: str
    before: str
    """The last line above it that is not empty."""
    after: str

    @property
    def kind(self) -> SignalKind:
        return KINDS[self.word]


def may_hold_marker(output: bytes) -> bool:
    """A quick first test, fit for all output, even a flood of lines like `FAILED test_x`."""
    # One letter is found many times faster than a word, and a word than a pattern.
    return any(
        word[0] in output and word in output and last_on_line.search(output)
        for word, last_on_line in _SOUGHT
    )


def end_of_lines(output: bytes) -> int:
    """Where the last line begins, which is still being written."""
    start = max(output.rfind(b"\n"), output.rfind(b"\r")) + 1
    moved = _UP_TO_LAST_MOVE.match(output, start)
    return moved.end() if moved else start


def plain_text(output: bytes) -> str:
    """Terminal output as lines: a move to another row ends one."""
    text = _GAP.sub(" ", _NEW_ROW.sub("\n", output.decode(errors="replace")))
    return _SEQUENCE.sub("", text)


def markers_in(text: str) -> Iterator[Marker]:
    lines = ["", *filter(None, map(str.strip, text.split("\n"))), ""]
    for number, line in enumerate(lines):
        if match := _MARKER.fullmatch(line):
            word, said = match["bare"] or match["tagged"], (match["text"] or "").strip()
            yield Marker(word, said, lines[number - 1], lines[number + 1])


def is_echo(marker: Marker, prompt: str) -> bool:
    """Whether the marker only echoes `prompt`, which has it beside the same line."""
    for given in markers_in(prompt):
        above, below = given.before[-20:], given.after[:20]
        same = marker.before.endswith(above) if above else below and below in marker.after
        # If the prompt is this word alone, there is no neighbouring line to compare.
        if given.word == marker.word and (same or not (above or below)):
            return True
    return False
