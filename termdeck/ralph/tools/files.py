"""Read files, and work out and make changes to them."""

import os
import re
import secrets
import stat
from itertools import takewhile
from pathlib import Path

from termdeck.agents.logs.tools import replacement_diff
from termdeck.core.dataclass import dataclass
from termdeck.core.decoding import NotText, decode, encode_like
from termdeck.ralph.outcomes import ToolFailure

LARGEST_FILE = 10 << 20
PART_CHARACTERS = 32_000
_MOST_ENTRIES = 1000
_CONTEXT_LINES = 3
_HUNK = re.compile(r"^@@ -(\d+)(\S* )\+(\d+)", re.MULTILINE)


def read_file(path: Path, from_line: str = "1") -> str:
    data = _contents(path)
    if data is None:
        raise ToolFailure("There is no such file.")
    first = max(1, int(from_line)) if from_line.isdecimal() and len(from_line) < 10 else 1
    lines = _with_lf(decode(data, path.name)).split("\n")
    text = "\n".join(lines[first - 1 :])
    if len(text) <= PART_CHARACTERS:
        return text or "[Empty]"
    part, line_end, _ = text[: PART_CHARACTERS + 1].rpartition("\n")
    if not line_end:
        left_out = len(lines[first - 1]) - PART_CHARACTERS
        part = f"{text[:PART_CHARACTERS]} [{left_out} more characters of this line are left out.]"
    following = first + part.count("\n") + 1
    more = f" Read on with from_line={following}." if following <= len(lines) else ""
    return f"{part}\n[It has {len(lines)} lines.{more}]"


def list_dir(path: Path) -> str:
    with os.scandir(path) as entries:
        names = sorted(
            f"{one.name}/" if one.is_dir(follow_symlinks=False) else one.name for one in entries
        )
    more = [f"[and {len(names) - _MOST_ENTRIES} more]"] if len(names) > _MOST_ENTRIES else []
    return "\n".join(names[:_MOST_ENTRIES] + more) or "[Empty]"


@dataclass(frozen=True)
class FileWrite:
    """A change to one file. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    texts: tuple[str, str]
    """Before and after, with line feeds: for the diff, and for the check on secrets."""

    def diff(self, name: str) -> str:
        """Only what lies between the first and last change is compared, which is quick."""
        old, new = (re.findall(r".*\n|.+", text) for text in self.texts)
        start = max(0, _shared(old, new) - _CONTEXT_LINES)
        old, new = old[start:], new[start:]
        room = min(len(old), len(new)) - _shared(old, new)
        end = max(0, min(room, _shared(old[::-1], new[::-1])) - _CONTEXT_LINES)
        diff = replacement_diff(name, *("".join(one[: len(one) - end]) for one in (old, new)))
        return _HUNK.sub(lambda m: f"@@ -{int(m[1]) + start}{m[2]}+{int(m[3]) + start}", diff)

    def apply(self) -> None:
        """Make the change, unless the file has changed while ralph waited for approval."""
        if _current(self.path) != self.before:
            raise ToolFailure("The file has changed meanwhile, and was left alone. Read it again.")
        if self.after is None:
            self.path.unlink()
        else:
            _replace(self.path, self.after)


def writing(path: Path, content: str) -> FileWrite:
    before = _contents(path)
    keeps_crlf = before and 0 < before.count(b"\r\n") == before.count(b"\n")
    after = _with_crlf(content) if keeps_crlf else content
    return FileWrite(path, before, after.encode(), (_shown(before), _with_lf(content)))


def editing(path: Path, old: str, new: str) -> FileWrite:
    before = _contents(path)
    if before is None:
        raise ToolFailure("There is no such file; write_file makes one.")
    if not old:
        raise ToolFailure("`old` is empty; give the text to replace.")
    # The model reads every line end as a line feed.
    text = decode(before, path.name)
    wanted, plain = _with_lf(old), _with_lf(text)
    start = plain.find(wanted)
    if start < 0:
        raise ToolFailure("`old` is not in the file. Read it again, and copy the text exactly.")
    if plain.find(wanted, start + 1) >= 0:
        raise ToolFailure("`old` is in the file more than once. Give more of the lines around it.")
    start, end = _true_offset(text, start), _true_offset(text, start + len(wanted))
    rest_of_line = text[end:].partition("\n")[0] + "\n"
    crlf = _is_crlf(text[start:end] + rest_of_line) or _is_crlf(text)
    edited = text[:start] + (_with_crlf(new) if crlf else new) + text[end:]
    return FileWrite(path, before, encode_like(before, edited), (plain, _with_lf(edited)))


def deleting(path: Path) -> FileWrite:
    if (before := _current(path)) is None:
        raise ToolFailure("There is no such file.")
    return FileWrite(path, before, None, (_shown(before), ""))


def _shared(old: list[str], new: list[str]) -> int:
    """How many lines both begin with."""
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _true_offset(text: str, offset: int) -> int:
    """Where `offset`, which counts each CRLF as one character, lies in `text`."""
    at = -1
    while 0 <= (at := text.find("\r\n", at + 1)) < offset:
        offset += 1
    return offset


def _is_crlf(text: str) -> bool:
    return 0 < text.count("\r\n") == text.count("\n")


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n")


def _with_crlf(text: str) -> str:
    return _with_lf(text).replace("\n", "\r\n")


def _shown(data: bytes | None) -> str:
    """What a diff shows of a file that is replaced or deleted, which need not be text."""
    try:
        return _with_lf(decode(data or b"", "The file"))
    except NotText as error:
        return f"[{error}]\n"


def _current(path: Path) -> bytes | None:
    return os.fsencode(os.readlink(path)) if path.is_symlink() else _contents(path)


def _contents(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise ToolFailure("It is a folder or a device, not a file.")
    if status.st_size > LARGEST_FILE:
        raise ToolFailure(f"It is larger than the limit of {LARGEST_FILE >> 20} MB.")
    return path.read_bytes()


def _replace(path: Path, data: bytes) -> None:
    """Replace it by a rename. The draft's name is random, since no lock keeps other ralphs out."""
    if path.exists() and not os.access(path, os.W_OK):
        raise ToolFailure("The file is read-only.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".ralph-{secrets.token_hex(6)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(path.stat().st_mode))
            file.write(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
