"""Search a terminal's lines for a regular expression, which is never run on the server's loop."""

import asyncio
import json
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from termdeck.core.daemon import python_module
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.deck.events import Events
from termdeck.terminal.emulator import Terminal
from termdeck.ui.copying import matching
from termdeck.ui.terminal_text import FAR, Match, Position, PrintedLine, last_line, lines_from

Spans = list[list[int]]

_ROWS_A_REQUEST = 100
_LONGEST_ANSWER = 1 << 26
# What vim and tmux users type, and Python spells otherwise.
_SPELLINGS = {
    r"\<": r"\b(?=\w)",
    r"\>": r"\b(?<=\w)",
    r"\c": "",
    r"\C": "",
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": r" \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:punct:]": r"!-/:-@\[-`{-~",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}
_TOKEN = re.compile(r"\\.|\[:[a-z]+:\]")


class ScrollbackQuery(NamedTuple):
    typed: str
    pattern: str
    ignore_case: bool

    @classmethod
    def parse(cls, typed: str) -> "ScrollbackQuery":
        """It matches any case, unless it has a capital."""
        tokens, letters = set(_TOKEN.findall(typed)), _TOKEN.sub("", typed)
        exact = letters != letters.lower() or bool(tokens & {r"\C", "[:upper:]", "[:lower:]"})
        pattern = _TOKEN.sub(lambda token: _SPELLINGS.get(token[0], token[0]), typed)
        return cls(typed, pattern, r"\c" in tokens or not exact)


class ScrollbackSearch:
    def __init__(self, terminal: Terminal, events: Events) -> None:
        self._terminal, self._events = terminal, events
        self._process: asyncio.subprocess.Process | None = None
        self._asking = asyncio.Lock()
        self._learnt: tuple[ScrollbackQuery | None, dict[str, Spans]] = (None, {})

    async def find(
        self, query: ScrollbackQuery, start: Position, older: bool, count: int = 1
    ) -> Match | None:
        """The `count`th match on that side of `start`, going round at the end."""
        terminal, found = self._terminal, []
        far_end = (last_line(terminal), FAR) if older else (terminal.first_line, -1)
        for origin, went_round in ((start, False), (far_end, True)):
            for lines in self._in_requests(lines_from(terminal, origin[0], older)):
                answer = await self._ask(query, [line.text for line in lines])
                for line, spans in zip(lines, answer, strict=True):
                    for match in line.matches(spans[::-1] if older else spans):
                        is_ahead = match.first < start if older else match.first > start
                        if is_ahead != went_round:
                            found.append(match)
                        if len(found) == count:
                            return match
                row = lines[-1].numbers[0]
                if went_round and (row < start[0] if older else row > start[0]):
                    break
        return found[(count - 1) % len(found)] if found else None

    def known(self, query: ScrollbackQuery, rows: range) -> tuple[list[Match], bool]:
        """The matches on these rows that `learn` has found, and whether those are all."""
        spans = self._learnt[1] if self._learnt[0] == query else {}
        lines = self._lines_on(rows)
        matches = [match for line in lines for match in line.matches(spans.get(line.text, []))]
        return matches, all(line.text in spans for line in lines)

    async def learn(self, query: ScrollbackQuery, rows: range) -> None:
        """Find the matches on these rows, and on a page either side so that scrolling has them."""
        around = range(rows.start - len(rows), rows.stop + len(rows))
        texts = list({line.text for line in self._lines_on(around)})
        self._learnt = query, dict(zip(texts, await self._ask(query, texts), strict=True))

    def _in_requests(self, lines: Iterable[range]) -> Iterator[list[PrintedLine]]:
        batch, rows = [], 0
        for numbers in lines:
            batch.append(PrintedLine.of(self._terminal, numbers))
            rows += len(numbers)
            if rows >= _ROWS_A_REQUEST:
                yield batch
                batch, rows = [], 0
        if batch:
            yield batch

    def _lines_on(self, rows: range) -> list[PrintedLine]:
        lines = []
        for numbers in lines_from(self._terminal, max(rows[0], self._terminal.first_line), False):
            if numbers[0] >= rows.stop:
                break
            lines.append(PrintedLine.of(self._terminal, numbers))
        return lines

    async def _ask(self, query: ScrollbackQuery, texts: list[str]) -> list[Spans]:
        request = json.dumps([query.pattern, query.ignore_case, texts]).encode() + b"\n"
        async with self._asking:
            process = self._process = self._process or await asyncio.create_subprocess_exec(
                *python_module(matching.__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                limit=_LONGEST_ANSWER,
                start_new_session=True,  # Linux shares the CPU out by Unix session.
            )
            assert process.stdin and process.stdout
            line = b""
            try:
                process.stdin.write(request)
                line = await process.stdout.readline()
            finally:
                if not line:  # Also when cancelled: the answer would go to the next request.
                    self.close()
        shown = one_line(query.typed, 40)
        if not line:
            raise TermdeckError(
                f"`{shown}` was stopped after {matching.CPU_SECONDS} s on a few lines; "
                "a repeat inside a repeat is the usual cause"
            )
        answer: list[Spans] | str = json.loads(line)
        if isinstance(answer, str):
            raise TermdeckError(
                f"`{shown}` is no regular expression: {answer}; a \\ before a sign finds the sign"
            )
        return answer

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            self._events.spawn(process.wait())
