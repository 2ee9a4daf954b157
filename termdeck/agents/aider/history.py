"""Split a history into what aider wrote at one time: a prompt, a reply, or a line of its own.

aider records no time and no folder, so termdeck adds notes. aider skips them when it restores a
history, as it does every line that begins with `# `.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from termdeck.agents.logs.fields import count, parse_object, seconds, string
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths

_NOTE = rb"\#\ termdeck\ \{.*\}\n"
_START = rb"\n\#\ aider\ chat\ started\ at\ .*\n\n"
_PROMPT = rb"\n(?:\#{4}\ .*\ \ \n)+"
# aider's own lines end in two spaces. A reply is not marked at all, so only what aider writes after
# one can end it.
_RECORD = re.compile(
    rb"""(?P<note>%b) | (?P<start>%b) | (?P<prompt>%b)
    | (?P<notice>>(?:.*\n)*?.*\ \ \n (?=\n|>\ |%b|\Z))
    | (?P<reply>(?s:.+?)\n\n (?=%b|%b|%b|>\ (?:Tokens:\ \d|litellm\.|Traceback|\ \n)|\Z))"""
    % (_NOTE, _START, _PROMPT, _NOTE, _NOTE, _START, _PROMPT),
    re.VERBOSE,
)
# In a shared history, any line of another aider's may come between a reply and its count of tokens.
_INTERRUPTED_REPLY = re.compile(rb"(?P<reply>\n(?s:.+?)\n\n)(?=> .*  \n)")
_LONGEST_NOTE = 16_384
DOUBT = "termdeck cannot tell which aider wrote "
"""The start of the one notice that is not aider's own."""


@dataclass(frozen=True)
class HistoryRecord:
    kind: str
    """`note`, `start`, `prompt`, `notice` or `reply`."""
    start: int
    end: int
    source: str

    @cached_property
    def text(self) -> str:
        """Without the marks that aider has added."""
        if self.kind == "prompt":
            return "\n".join(line[5:-2] for line in self.source.strip("\n").split("\n"))
        if self.kind == "notice":
            return "\n".join(line.rstrip() for line in self.source[1:].strip().split("\n"))
        return self.source.strip()


@dataclass(frozen=True)
class HistoryNote:
    time: float = 0
    """When the record before it was written."""
    folder: str = ""
    root: str = ""
    """The folder that aider's paths are relative to."""
    pid: int = 0
    """In a copy of a shared history, the aider whose part it is."""
    copied: int = 0
    """How far the `original` has been read."""
    shared: bool = False
    """Other aiders have written to the original too."""
    original: str = ""

    def line(self) -> bytes:
        given = {name: value for name, value in asdict(self).items() if value}
        return f"# termdeck {json.dumps(given)}\n".encode()

    @classmethod
    def read(cls, line: str) -> "HistoryNote":
        fields = parse_object(line.removeprefix("# termdeck "))
        return cls(
            seconds(fields.get("time")),
            string(fields.get("folder")),
            string(fields.get("root")),
            count(fields.get("pid")),
            count(fields.get("copied")),
            bool(fields.get("shared")),
            string(fields.get("original")),
        )


def histories_folder() -> Path:
    """The folder of aider's conversations. `profile.toml` names it too."""
    return Paths().data / "aider"


def records_in(data: bytes, offset: int = 0, *, shared: bool = False) -> Iterator[HistoryRecord]:
    """It stops at one that is still being written."""
    while True:
        match = _RECORD.match(data, offset)
        if shared and (match is None or match.lastgroup == "reply"):
            match = (
                _INTERRUPTED_REPLY.match(data, offset, match.end() if match else len(data)) or match
            )
        if match is None:
            return
        source = match[0].decode(errors="replace")
        yield HistoryRecord(match.lastgroup or "", offset, match.end(), source)
        offset = match.end()


def closing_note(path: Path) -> HistoryNote | None:
    """None if something has been written since the last note."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_NOTE))
        last = file.read().splitlines(keepends=True)[-1:]
    is_note = last and re.fullmatch(_NOTE, last[0], re.VERBOSE)
    return HistoryNote.read(last[0].decode(errors="replace")) if is_note else None
