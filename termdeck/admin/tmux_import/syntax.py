"""Read commands as tmux prints them, which is far more regular than how people write them."""

import re
from collections.abc import Iterator, Mapping

from termdeck.core.dataclass import dataclass

_TOKEN = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'\\])+""")
_PIECE = re.compile(r""""((?:\\.|[^"\\])*)"|'([^']*)'|((?:\\.|[^"'\\])+)""")
_ESCAPE = re.compile(r"\\([0-7]{3}|.)")
_ESCAPED = dict(zip("abefnrstv", "\a\b\x1b\f\n\r \t\v", strict=True))
_FLAG_WITH_VALUE = re.compile(r"\[-(\w) [^\]]+\]")


@dataclass(frozen=True)
class Statement:
    name: str
    flags: Mapping[str, str]
    """By letter. One that takes no value has ""."""
    arguments: tuple[str, ...]
    """Unquoted. A block in braces is the text inside them."""
    text: str


class Grammar:
    def __init__(self, usage: str) -> None:
        """`usage` is what `list-commands` prints. It tells which flags take a value."""
        self._valued = {
            line.split()[0]: set(_FLAG_WITH_VALUE.findall(line)) for line in usage.splitlines()
        }
        # Some versions leave these out of their usage.
        self._valued["split-window"].add("p")
        self._valued["bind-key"].add("N")

    def statements(self, text: str, joints: tuple[str, ...] = (";", ";;")) -> list[Statement]:
        groups: list[list[str]] = [[]]
        for word in _words(text):
            if word in joints:
                groups.append([])
            else:
                groups[-1].append(word)
        return [self._statement(words) for words in groups if words]

    def _statement(self, words: list[str]) -> Statement:
        name, *rest = words
        flags = {}
        while rest and re.fullmatch(r"-\w+", rest[0]):
            for letter in rest.pop(0)[1:]:
                takes_value = letter in self._valued.get(name, ()) and rest
                flags[letter] = unquoted(rest.pop(0)) if takes_value else ""
        return Statement(name, flags, tuple(map(unquoted, rest)), " ".join(words))


def _words(text: str) -> Iterator[str]:
    """As they were printed. A block in braces is one word."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            start, depth = start if depth else token.start(), depth + 1
        elif token[0] == "}" and depth:
            if not (depth := depth - 1):
                yield text[start : token.end()]
        elif not depth:
            yield token[0]


def unquoted(word: str) -> str:
    if word.startswith("{ "):
        return word[1:-1].strip()
    return "".join(
        single or _ESCAPE.sub(_unescaped, double or bare)
        for double, single, bare in _PIECE.findall(word)
    )


def _unescaped(match: re.Match[str]) -> str:
    return chr(int(match[1], 8)) if len(match[1]) == 3 else _ESCAPED.get(match[1], match[1])
