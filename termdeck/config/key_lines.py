"""The line on which each key of a TOML file stands. The parsers keep no positions."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from termdeck.config.schema import canonical, join

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"'''
    r"""|'''.*?'{3,5}|'[^']*'|#[^\n]*|[\[\]{}=,\n]|[^\s\[\]{}=,#"']+""",
    re.DOTALL,
)
_LAST_PART = re.compile(r"(?:^|[.\[])[^.\[]*$")


def line_of(text: str, key: str) -> int | None:
    """Where `key`, such as `hooks[2].on`, or else the nearest table above it is written.

    `text` must be valid TOML.
    """
    lines, key = _key_lines(text), canonical(key)
    while key and key not in lines:
        key = _LAST_PART.sub("", key, count=1)
    return lines.get(key)


@lru_cache(maxsize=1)
def _key_lines(text: str) -> dict[str, int]:
    return _KeyScanner(text).scan()


class _KeyScanner:
    def __init__(self, text: str) -> None:
        self._tokens = self._tokens_of(text)
        self._line = 1
        self._lines: dict[str, int] = {}
        self._array_lengths: Counter[str] = Counter()

    def _tokens_of(self, text: str) -> Iterator[str]:
        for match in _TOKEN.finditer(text):
            if not match[0].startswith("#"):
                yield match[0]
            self._line += match[0].count("\n")

    def scan(self) -> dict[str, int]:
        table = ""
        for token in self._tokens:
            if token == "[":
                table = self._header()
            elif token != "\n":
                self._assignment(table, token)
                self._until("\n")  # A date and its time are two tokens.
        return self._lines

    def _until(self, end: str) -> str:
        return "".join(iter(lambda: next(self._tokens, end), end))

    def _header(self) -> str:
        written = self._until("\n")
        *above, name = _words(written.strip("[]"))
        key = ""
        for word in above:
            key = self._note(join(key, word))
            if length := self._array_lengths[key]:
                key = f"{key}[{length}]"
        key = self._note(join(key, name))
        if written.startswith("["):
            self._array_lengths[key] += 1
            key = self._note(f"{key}[{self._array_lengths[key]}]")
        return key

    def _assignment(self, key: str, first: str) -> None:
        for word in _words(first + self._until("=")):
            key = self._note(join(key, word))
        self._value(key, next(self._tokens))

    def _value(self, key: str, first: str) -> None:
        if first == "{":
            for token in self._items("}"):
                self._assignment(key, token)
        elif first == "[":
            for place, token in enumerate(self._items("]"), 1):
                self._value(self._note(f"{key}[{place}]"), token)

    def _items(self, end: str) -> Iterator[str]:
        """The first token of each item. The caller reads the rest of it."""
        expected = True
        for token in iter(lambda: next(self._tokens, end), end):
            if token == ",":
                expected = True
            elif expected and token != "\n":
                expected = False
                yield token

    def _note(self, key: str) -> str:
        self._lines.setdefault(key, self._line)
        return key


def _words(dotted: str) -> list[str]:
    words, table = [], tomllib.loads(f"{dotted} = 0")
    while table:
        ((word, table),) = table.items()
        words.append(canonical(word))
    return words
