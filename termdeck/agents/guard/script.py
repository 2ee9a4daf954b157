"""Read a command line as `core.shell` does, and also its redirects and simple wildcards."""

import re
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.shell import UnreadableCommand, simple_commands

# Characters from a private-use block carry what `simple_commands` refuses through it, unharmed.
_OUT, _IN, _AND, _EQUALS, ANY, ONE = map(chr, range(0xF8F0, 0xF8F6))
_MARKS = {">": f" {_OUT} ", "<": f" {_IN} ", "&&": f" {_AND} &&", "*": ANY, "?": ONE, "!": "'!'"}
_PIECE = re.compile(
    r"""(?P<quoted>'[^']*'|"(?:[^"\\]|\\.)*"|\\.)
      | (?P<joined>(?:(?<!\S)[12])?>&[12](?=[\s;|&]|$))
      | (?P<out>(?:(?<!\S)[12])?>>?)
      | (?P<name>(?<![^\s;&|])\w+)=(?!~)
      | &&|[<*?]|(?<!\S)!(?=\s)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class ScriptCommand:
    words: list[str] = field(default_factory=list)
    """`ANY` and `ONE` stand for a `*` and a `?` that the shell will expand."""
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    guards_next: bool = False
    """`&&` follows it."""


def read_script(text: str) -> list[ScriptCommand]:
    """Raises UnreadableCommand."""
    if re.search(f"[{_OUT}-{ONE}]", text):
        raise UnreadableCommand("an invisible character")
    return [_command(words) for words in simple_commands(_PIECE.sub(_marked, text))]


def as_typed(word: str) -> str:
    return word.replace(ANY, "*").replace(ONE, "?")


def _marked(piece: re.Match[str]) -> str:
    if piece["name"]:
        return piece["name"] + _EQUALS
    return piece["quoted"] or (
        " " if piece["joined"] else _MARKS[">" if piece["out"] else piece[0]]
    )


def _command(marked: tuple[str, ...]) -> ScriptCommand:
    command, words = ScriptCommand(), (word.replace(_EQUALS, "=") for word in marked)
    for word in words:
        if word == _AND:
            command.guards_next = True
        elif word in (_OUT, _IN):
            if (file := next(words, _AND)) in (_OUT, _IN, _AND) or ANY in file or ONE in file:
                raise UnreadableCommand("a redirect that names no plain file")
            (command.outputs if word == _OUT else command.inputs).append(file)
        else:
            command.words.append(word)
    if not command.words:
        raise UnreadableCommand("no command")
    return command
