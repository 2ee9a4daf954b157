"""Find an agent's dialect, and read its output with it."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from termdeck.agents.error_text import readable_error
from termdeck.agents.folders import agent_module
from termdeck.agents.headless.base import Dialect, HeadlessResult
from termdeck.agents.logs.fields import parse_object

LINE_LIMIT = 32 << 20
"""The rest of a longer line is dropped."""
TEXT_LIMIT = 1 << 20

_LINES_SHOWN = 1000
_CHARACTERS_SHOWN = 4000


def dialect_named(name: str) -> Dialect | None:
    module = agent_module(name, "headless")
    return module.DIALECT if module else None


class OutputReader:
    """Follows the file that an agent's output goes to. With no dialect, that is plain text."""

    def __init__(self, path: Path, dialect: Dialect | None) -> None:
        self._path, self._dialect = path, dialect
        self._unfinished, self._plain = bytearray(), bytearray()
        self.offset = 0
        self.result = HeadlessResult()

    def advance(self, ended: bool = False) -> list[str]:
        """Read what is new. Returns what a person should see of the last of it."""
        shown: deque[str] = deque(maxlen=_LINES_SHOWN)
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            end = os.fstat(file.fileno()).st_size
            file.seek(self.offset)
            while self.offset < end and (piece := file.readline(LINE_LIMIT)):
                self.offset += len(piece)
                self._unfinished += piece[: LINE_LIMIT - len(self._unfinished)]
                if piece.endswith(b"\n"):
                    shown.append(self._finish_line())
        if ended and self._unfinished:
            shown.append(self._finish_line())
        if self._dialect is None and shown:
            self.result.text = self._plain.decode(errors="replace")
        return [text for text in shown if text.strip()]

    def _finish_line(self) -> str:
        line, self._unfinished = self._unfinished.removesuffix(b"\n"), bytearray()
        return self._take(line.decode(errors="replace"))[:_CHARACTERS_SHOWN]

    def _take(self, line: str) -> str:
        if self._dialect is None:
            self._plain += f"{line}\n".encode()
            del self._plain[:-TEXT_LIMIT]
            return line
        if not (event := parse_object(line)):
            return line
        result = self.result
        shown = self._dialect.read(event, result)
        for raw in filter(None, (result.error, result.retrying)):
            shown = shown.replace(raw, readable_error(raw))
        result.error, result.retrying = map(readable_error, (result.error, result.retrying))
        return shown
