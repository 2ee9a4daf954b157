"""The files through which a worker gets its prompt and gives its report. Every call blocks."""

import re
from dataclasses import dataclass
from pathlib import Path

from termdeck.core.paths import private_folder
from termdeck.core.text import one_line

BEGIN, END = "<<<BEGIN>>>", "<<<END>>>"
REPORT_LIMIT = 1 << 20

_DECISION_LIMIT = 20
_DECISION = re.compile(r"^[ \t>*-]*decision\**:\**(.+)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Handoff:
    home: Path
    """Holds `folder`, and beside it what the worker is not given."""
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
        self.prompt.write_text(prompt.rstrip("\n") + "\n", "utf-8", "replace")

    def report(self) -> str | None:
        """None until the worker has written a whole one."""
        return report_in(tail_of(self.output))

    def decisions(self, report: str) -> list[str]:
        """The lines of its decision log, and those of its report that say they are decisions."""
        lines = [*tail_of(self.decision_log).splitlines(), *_DECISION.findall(report)]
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


def tail_of(path: Path) -> str:
    """The end of a file that a worker wrote, or "" when there is none."""
    try:
        if not path.is_file():  # Opening a pipe would wait for ever.
            return ""
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - REPORT_LIMIT))
            return file.read(REPORT_LIMIT).decode("utf-8-sig", "replace")
    except OSError:
        return ""
