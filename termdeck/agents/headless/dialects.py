"""Find an agent's dialect, and read its output with it."""

import importlib
from pathlib import Path

from termdeck.agents.headless.base import Dialect, Result
from termdeck.agents.logs.fields import parse_object


def dialect_named(name: str) -> Dialect | None:
    if not (name.isidentifier() and Path(__file__).with_name(f"{name}.py").exists()):
        return None
    return getattr(importlib.import_module(f"{__package__}.{name}"), "DIALECT", None)


class Reading:
    """Follows the file that an agent's output goes to. With no dialect, that is plain text."""

    def __init__(self, path: Path, dialect: Dialect | None) -> None:
        self._path, self._dialect = path, dialect
        self._unfinished = b""
        self.offset = 0
        self.result = Result()

    def advance(self, ended: bool = False) -> list[str]:
        """Read what is new. Returns what a person should see of it."""
        try:
            with self._path.open("rb") as file:
                file.seek(self.offset)
                data = file.read()
        except FileNotFoundError:
            return []
        self.offset += len(data)
        *lines, self._unfinished = (self._unfinished + data + b"\n" * ended).split(b"\n")
        shown = (self._take(line.decode(errors="replace")) for line in lines)
        return [text for text in shown if text.strip()]

    def _take(self, line: str) -> str:
        if self._dialect is None:
            self.result.text += line + "\n"
            return line
        event = parse_object(line)
        return self._dialect.read(event, self.result) if event else line
