"""The files through which a worker gets its prompt and gives its report. Every call blocks."""

import os
import re
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.decoding import decode
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder
from termdeck.core.secrets import masked
from termdeck.core.text import one_line

BEGIN, END = "<<<BEGIN>>>", "<<<END>>>"
REPORT_LIMIT = 1 << 20

_WARILY = os.O_NOFOLLOW | os.O_NONBLOCK
_DECISION_LIMIT = 20
_DECISION = re.compile(r"^[ \t>*-]*decision\**:\**(.+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Handoff:
    home: Path
    """The parent of `folder`. The worker may use only `folder`."""
    nonce: str

    @property
    def folder(self) -> Path:
        return self.home / "handoff"

    @property
    def prompt(self) -> Path:
        return self.folder / f"{self.nonce}.prompt.md"

    @property
    def output(self) -> Path:
        return self.folder / f"{self.nonce}.report.md"

    @property
    def decision_log(self) -> Path:
        return self.folder / "decisions.md"

    def variables(self) -> dict[str, str]:
        values = {"PROMPT_FILE": self.prompt, "OUTPUT_FILE": self.output, "NONCE": self.nonce}
        return {
            f"{prefix}_{name}": str(value)
            for prefix in ("TERMDECK", "RALPHTERM")
            for name, value in values.items()
        } | {"TERMDECK_DECISIONS_FILE": str(self.decision_log)}

    def prepare(self, prompt: str) -> None:
        private_folder(self.folder)
        self.output.unlink(missing_ok=True)
        # By a rename, since an earlier try may have left a link in its place.
        replace_file(self.prompt, (prompt.rstrip("\n") + "\n").encode(errors="replace"))

    def take_in(self, file: Path, name: str) -> Path | None:
        """Copy the end of a file to where the worker may read it. None if there is nothing."""
        if not (text := tail_of(file).decode(errors="replace")):
            return None
        replace_file(private_folder(self.folder) / name, masked(text).encode())
        return self.folder / name

    def report(self) -> str | None:
        """None until the worker has written a whole one. Raises NotText."""
        return report_in(decode(tail_of(self.output), "its report file"))

    def logged_decisions(self) -> str:
        """Raises NotText."""
        return decode(tail_of(self.decision_log), str(self.decision_log))


def decisions_in(log: str, report: str) -> list[str]:
    """The lines of a decision log, and those of a report that say they are decisions."""
    lines = [*log.splitlines(), *_DECISION.findall(report)]
    cleaned = (one_line(line.lstrip(" \t-*"), 400) for line in lines)
    return list(dict.fromkeys(filter(None, cleaned)))[:_DECISION_LIMIT]


def report_in(text: str) -> str | None:
    """What stands between the last pair of marker lines."""
    lines = text.splitlines()
    report, start = None, None
    for number, line in enumerate(lines):
        if line.strip() == BEGIN:
            start = number + 1
        elif line.strip() == END and start is not None:
            report, start = "\n".join(lines[start:number]).strip(), None
    return report


def tail_of(path: Path) -> bytes:
    """The last whole lines of a file that a worker wrote; nothing when there is no file."""
    try:
        # A link may lead out of the worker's container, and opening a pipe would wait for ever.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _WARILY)) as file:
            if file.seek(max(0, path.stat().st_size - REPORT_LIMIT)):
                file.readline(REPORT_LIMIT)  # The cut may have split a character.
            return file.read(REPORT_LIMIT)
    except OSError:
        return b""
