"""Find every command that a shell script may run. It errs towards finding too many.

`core.shell` does the opposite job: it vouches for a plain command, and refuses all else.

tree-sitter-bash (0.25) cannot replace this. With no parse error, it misses a command on a line
that starts with a backslash, and substitutions in here-documents and in `${…}`.
"""

import codecs
import re
from dataclasses import field

from termdeck.core.dataclass import dataclass

UNKNOWN = "\0"
"""Stands in a word for what only running the script would tell."""
STDIN = "/dev/stdin"

_REDIRECT = re.compile(r"(?:\d*|\{\w+\})(?P<operator><<<|<<-?|&>>?|[<>][>&|]?)(?!\()[ \t]*")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*|[\d@*#?$!-]))")
_ANSI_QUOTE = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL)
_BRACES = re.compile(r"([^{}\s]*)\{([^{}\s,]*,[^{}\s]*)\}([^{}\s]*)")
# A test, a sum or an array: its words are no commands, though substitutions in it run.
_DATA = re.compile(
    r"\[\[ [^\n;]{0,500}? \]\]|\(\([^()\n]*\)\)"
    r"""|(?P<array>\w+\+?=\((?:[^()\n'"\\]|'[^']*'|"[^"\\]*")*+\))"""
)
_ESCAPE = re.compile(r"\\(?:x[\da-fA-F]{1,2}|[0-7]{1,3}|u00[0-7][\da-fA-F]|[abfnrtv\\'\"])")
_BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*+)`?", re.DOTALL)
ASSIGNMENT = r"\w+(?:\[[^]]*\])?\+?="
_BRACKET = re.compile(r"[()]")
_KEYWORDS = ("if", "elif", "while", "until", "for", "then", "else", "do", "!", "{")
_FOLDERS = {"HOME": "~", "PWD": "."}


@dataclass
class ShellCommand:
    words: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """What it redirects from or to."""
    written: list[str] = field(default_factory=list)
    """Those of them that it writes to."""
    fed: list[str] = field(default_factory=list)
    """The text of its here-documents."""
    nested: bool = False
    """It runs in a shell of its own, such as one in brackets."""
    foreign: bool = False
    """Its paths may not be ours: it runs on another host, or was guessed from other code."""

    @property
    def assigned(self) -> list[str]:
        """The words of the values that it gives to variables."""
        values = (word.partition("=")[2] for word in self.words if re.match(ASSIGNMENT, word))
        return " ".join(values).split()


def scan(script: str) -> list[ShellCommand]:
    """Every simple command in the script, nested ones included. May raise RecursionError."""
    scanner = _Scanner(re.sub(r"\$\{IFS[^}]*\}|\$IFS\b", " ", script), [])
    scanner.script()
    return [command for command in scanner.found if command.words or command.files]


def _opened_cases(words: list[str]) -> int:
    first = next((word for word in words if word not in _KEYWORDS), "")
    return {"case": 1, "esac": -1}.get(first, 0)


class _Scanner:
    def __init__(self, text: str, found: list[ShellCommand]) -> None:
        self._text, self._at, self.found = text, 0, found
        self._documents: list[tuple[ShellCommand, str, bool]] = []

    def script(self, closer: str = "") -> None:
        cases = 0  # While one is open, a `)` ends a pattern.
        self.found.append(command := ShellCommand(nested=bool(closer)))
        while self._at < len(self._text):
            character = self._text[self._at]
            starts = all(word in _KEYWORDS for word in command.words)
            if data := starts and _DATA.match(self._text, self._at):
                self._at = data.end()
                text = _Scanner(data[0], self.found).expansions()
                command.words.append(re.sub("[()]", " ", text) if data["array"] else "test")
            elif redirect := _REDIRECT.match(self._text, self._at):
                self._at = redirect.end()
                self._redirect(command, redirect["operator"])
            elif character in " \t" or self._text.startswith("\\\n", self._at):
                self._at += 2 if character == "\\" else 1
            elif character == "#":
                self._at += len(self._text[self._at :].partition("\n")[0])
            elif character in ";&|()\n":
                self._at += 1
                cases = max(0, cases + _opened_cases(command.words))
                if character == closer and not cases:
                    return
                if character == "(":
                    self.script(")")
                elif character == "\n":
                    self._read_documents()
                self.found.append(command := ShellCommand(nested=bool(closer)))
            elif (braces := _BRACES.fullmatch(word := self._word())) and character not in "'\"":
                command.words += (braces[1] + one + braces[3] for one in braces[2].split(","))
            else:
                command.words.append(word)

    def expansions(self, closer: str = "") -> str:
        """Read text in which only `$`, a backquote and a backslash are special."""
        text = ""
        while self._at < len(self._text) and not self._takes(closer):
            text += self._piece(quoted=True)
        return text

    def _redirect(self, command: ShellCommand, operator: str) -> None:
        start = self._at
        word = self._word()
        if operator == "<<<":
            command.fed.append(word)
        elif operator.startswith("<<"):
            self._documents.append((command, word, self._text[start : self._at] == word))
        elif not (operator.endswith("&") and (word.isdigit() or word == "-")):
            command.files.append(word)
            if ">" in operator:
                command.written.append(word)

    def _read_documents(self) -> None:
        while self._documents:
            command, end, expands = self._documents.pop(0)
            rest = self._text[self._at :]
            last = re.search(rf"^\t*{re.escape(end)}$", rest, re.MULTILINE)
            if last is None:
                return  # This `<<` was no here-document, but perhaps a shift in arithmetic.
            body = rest[: last.start()]
            self._at += last.end()
            command.fed.append(_Scanner(body, self.found).expansions() if expands else body)

    def _word(self) -> str:
        word = ""
        if self._takes("<(") or self._takes(">("):
            self.script(")")
            word = STDIN
        while self._at < len(self._text) and self._text[self._at] not in " \t\n;&|()<>":
            if quoted := _ANSI_QUOTE.match(self._text, self._at):
                self._at = quoted.end()
                word += _ESCAPE.sub(lambda one: codecs.decode(one[0], "unicode_escape"), quoted[1])
            elif self._takes("'"):
                word += self._up_to("'")
            elif self._takes('"') or self._takes('$"'):
                word += self.expansions('"')
            else:
                word += self._piece(quoted=False)
        return word

    def _piece(self, quoted: bool) -> str:
        if variable := _VARIABLE.match(self._text, self._at):
            self._at = variable.end()
            return _FOLDERS.get(variable[1] or variable[2], UNKNOWN)
        if end := self._end_of_sum():
            _Scanner(self._text[self._at + 1 : end], self.found).expansions()
            self._at = end
        elif self._takes("$["):
            self.expansions("]")
        elif self._takes("$("):
            self.script(")")
        elif self._takes("${"):
            self._parameter(quoted)
        elif inner := _BACKQUOTED.match(self._text, self._at):
            self._at = inner.end()
            _Scanner(re.sub(r"\\([$`\\])", r"\1", inner[1]), self.found).script()
        else:
            escaped = self._takes("\\")
            self._at += 1
            character = self._text[self._at - 1 : self._at]
            return "" if escaped and character == "\n" else character
        return UNKNOWN

    def _end_of_sum(self) -> int:
        """The end of the `$((…))` that begins here, or 0. `$((a) )` is a subshell, and no sum."""
        if self._text.startswith("$((", self._at):
            depth = 0
            for bracket in _BRACKET.finditer(self._text, self._at + 2):
                depth += 1 if bracket[0] == "(" else -1
                if not depth:
                    return bracket.end() + 1 if self._text.startswith(")", bracket.end()) else 0
        return 0

    def _parameter(self, quoted: bool) -> None:
        """The rest of a `${…}`, which has quotes of its own."""
        while self._at < len(self._text) and not self._takes("}"):
            if self._takes('"'):
                self.expansions('"')
            elif not quoted and self._takes("'"):
                self._up_to("'")
            else:
                self._piece(quoted)

    def _takes(self, mark: str) -> bool:
        found = bool(mark) and self._text.startswith(mark, self._at)
        if found:
            self._at += len(mark)
        return found

    def _up_to(self, mark: str) -> str:
        text = self._text[self._at :].partition(mark)[0]
        self._at += len(text) + 1
        return text
