"""Find every command that a shell script may run. It errs towards finding too many.

`core.shell` does the opposite job: it vouches for a plain command, and refuses all else.
"""

import codecs
import re
from dataclasses import dataclass, field

UNKNOWN = "\0"
"""Stands in a word for what only running the script would tell."""
STDIN = "/dev/stdin"

_REDIRECT = re.compile(r"\d*(?P<operator><<<|<<-?|&>>?|[<>][>&|]?)(?!\()[ \t]*")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|([A-Za-z_]\w*|[\d@*#?$!-]))")
_ANSI_QUOTE = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.DOTALL)
_BRACES = re.compile(r"([^{}\s]*)\{([^{}\s,]*,[^{}\s]*)\}([^{}\s]*)")
# A test, a sum or an array: its words are no commands, though substitutions in it run.
_DATA = re.compile(r"\[\[ [^\n;]{0,500}? \]\]|\(\([^()\n]*\)\)|(?P<array>\w+\+?=\([^()\n]*\))")
_KEYWORDS = ("if", "elif", "while", "until", "for", "then", "else", "do", "!", "{")
_FOLDERS = {"HOME": "~", "PWD": "."}


@dataclass
class Command:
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
        values = (word.partition("=")[2] for word in self.words if re.match(r"\w+\+?=", word))
        return " ".join(values).split()


def scan(script: str) -> list[Command]:
    """May raise RecursionError."""
    scanner = _Scanner(re.sub(r"\$\{IFS[^}]*\}|\$IFS\b", " ", script), [])
    scanner.script()
    return [command for command in scanner.found if command.words or command.files]


class _Scanner:
    def __init__(self, text: str, found: list[Command]) -> None:
        self._text, self._at, self.found = text, 0, found
        self._documents: list[tuple[Command, str, bool]] = []

    def script(self, closer: str = "") -> None:
        self.found.append(command := Command(nested=bool(closer)))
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
                self._at += 1 + (character == "\\")
            elif character == "#":
                self._at += len(self._text[self._at :].partition("\n")[0])
            elif character in ";&|()\n":
                self._at += 1
                if character == closer:
                    return
                if character == "(":
                    self.script(")")
                elif character == "\n":
                    self._read_documents()
                self.found.append(command := Command(nested=bool(closer)))
            elif (braces := _BRACES.fullmatch(word := self._word())) and character not in "'\"":
                command.words += (braces[1] + one + braces[3] for one in braces[2].split(","))
            else:
                command.words.append(word)

    def expansions(self, closer: str = "") -> str:
        """Read text in which only `$`, a backquote and a backslash are special."""
        text = ""
        while self._at < len(self._text) and not self._takes(closer):
            text += self._piece()
        return text

    def _redirect(self, command: Command, operator: str) -> None:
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
                return  # Such as a shift in arithmetic: what follows is commands.
            body = rest[: last.start()]
            self._at += last.end()
            command.fed.append(_Scanner(body, self.found).expansions() if expands else body)

    def _word(self) -> str:
        if self._takes("<(") or self._takes(">("):
            self.script(")")
            return STDIN
        word = ""
        while self._at < len(self._text) and self._text[self._at] not in " \t\n;&|()<>":
            if quoted := _ANSI_QUOTE.match(self._text, self._at):
                self._at = quoted.end()
                word += codecs.decode(quoted[1].encode(), "unicode_escape", "replace")
            elif self._takes("'"):
                word += self._up_to("'")
            elif self._takes('"') or self._takes('$"'):
                word += self.expansions('"')
            else:
                word += self._piece()
        return word

    def _piece(self) -> str:
        if variable := _VARIABLE.match(self._text, self._at):
            self._at = variable.end()
            return _FOLDERS.get(variable[1] or variable[2], UNKNOWN)
        if self._takes("$(("):
            self.expansions("))")
        elif self._takes("$("):
            self.script(")")
        elif self._takes("${"):
            self.expansions("}")
        elif self._takes("`"):
            _Scanner(self._up_to("`"), self.found).script()
        else:
            escaped = self._takes("\\")
            self._at += 1
            character = self._text[self._at - 1 : self._at]
            return "" if escaped and character == "\n" else character
        return UNKNOWN

    def _takes(self, mark: str) -> bool:
        found = bool(mark) and self._text.startswith(mark, self._at)
        self._at += len(mark) * found
        return found

    def _up_to(self, mark: str) -> str:
        text = self._text[self._at :].partition(mark)[0]
        self._at += len(text) + 1
        return text
