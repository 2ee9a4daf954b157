"""What a program's output asks for, besides changing the screen."""

from collections import Counter

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class QueryReply:
    """The answer to a query, for the program's input."""

    data: bytes


@dataclass(frozen=True)
class Bell:
    """BEL."""


@dataclass(frozen=True)
class Clipboard:
    """OSC 52."""

    text: str


@dataclass(frozen=True)
class Title:
    """OSC 0, 1 and 2."""

    text: str


@dataclass(frozen=True)
class Directory:
    """OSC 7."""

    path: str


@dataclass(frozen=True)
class Notice:
    """OSC 9 and 777."""

    text: str


@dataclass(frozen=True)
class ProgressBar:
    """OSC 9;4. A bar that is paused, or shows an error, is not running."""

    running: bool


@dataclass(frozen=True)
class PromptMark:
    """OSC 133: `A` a prompt starts, `B` it ends, `C` a command starts, `D` it ends."""

    kind: str


@dataclass(frozen=True)
class ProgramReport:
    """An OSC 7501 report."""

    state: str
    kind: str = ""
    id: str = ""
    app: str = ""
    title: str = ""
    message: str = ""


@dataclass(frozen=True)
class KeyAnswer:
    """OSC 777 `termdeck`: whether the program had a use for a direct key that was passed to it."""

    used: bool


Effect = (
    QueryReply
    | Bell
    | Clipboard
    | Title
    | Directory
    | Notice
    | ProgressBar
    | PromptMark
    | ProgramReport
    | KeyAnswer
)

USUALLY_KEPT = 32
_KEPT = {QueryReply: 1024, ProgramReport: 256, Bell: 1, Clipboard: 1}


def latest_of_each_kind(effects: list[Effect]) -> list[Effect]:
    """Cap each kind by itself and keep the order, so that a flood of one drops no other."""
    seen: Counter[type] = Counter()
    kept = []
    for effect in reversed(effects):
        kind = type(effect)
        seen[kind] += 1
        if seen[kind] <= _KEPT.get(kind, USUALLY_KEPT):
            kept.append(effect)
    return kept[::-1]
