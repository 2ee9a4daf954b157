"""Read a TOML file as people really save it. Every file of settings comes through here."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from termdeck.config.key_lines import line_of
from termdeck.config.schema import ConfigError, ConfigProblem, ConfigProblems, Table, build, refusal
from termdeck.core.decoding import NotText, decode
from termdeck.core.text import one_line

T = TypeVar("T")

SIZE_LIMIT = 1 << 20

_LINE_END = re.compile(r"\r\r\n|\r\n?")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_SLIPS = (
    (r"[“”„‘’«»]", "it holds curly quotes; type straight ones"),
    (r"[\xa0\u2000-\u200f\u202f\u2060\u3000\ufeff]", "it holds a no-break or unseen space"),
    (r"^\s*```", "remove the markdown fence"),
    (r"^\s*(;|//)", "a comment begins with #"),
    (r"(?i)^[^=]*=\s*(true|false|yes|no|on|off)\s*(#.*)?$", "write true or false, in lower case"),
    (r'^[^=]*=.*"[^"]*\\[^"\\]', "a backslash needs 'single quotes', or a second one"),
    (r"^[^=]*=\s*[^\s\"'\[{#\d+-]", 'text goes in "quotes"'),
    (r"^\s*[\w.-]+\s*:", "write `key = value`, not `key: value`"),
)
"""Common mistakes: a pattern for the faulty line, and advice. The first match is shown."""


def read_text(path: Path) -> str:
    """The file's text, whatever its byte order mark and line ends; "" when there is no file."""
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise ConfigError(f"cannot be read: {error.strerror}") from error
    if len(data) > SIZE_LIMIT:
        raise ConfigError(f"is larger than the limit of {SIZE_LIMIT >> 20} MB")
    try:
        text = _LINE_END.sub("\n", decode(data))
    except NotText as error:
        raise ConfigError(str(error)) from error
    # Joining files leaves byte order marks at the starts of lines, and on DOS a last Ctrl+Z.
    return re.sub(r"(?m)^\ufeff+|\x1a\Z", "", text)


def read_toml(path: Path) -> Table:
    return parse_toml(read_text(path))


def parse_toml(text: str) -> Table:
    try:
        return tomllib.loads(text if text.endswith("\n") else text + "\n")
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(_explained(str(error), text)) from error
    except (ValueError, RecursionError) as error:
        raise ConfigError("a number is too long, or a value is nested too deeply") from error


def build_text(cls: type[T], text: str) -> T:
    """Fill the dataclass `cls` from TOML. The error names each problem with its line."""
    try:
        return build(cls, parse_toml(text))
    except ConfigProblems as error:
        raise refusal([with_line(text, problem) for problem in error.found]) from error


def with_line(text: str, problem: ConfigProblem) -> str:
    line = line_of(text, problem.key)
    return f"line {line}: {problem.text}" if line else problem.text


def _explained(complaint: str, text: str) -> str:
    place = _PLACE.search(complaint)
    cause = one_line(complaint[: place.start()] if place else complaint)
    cause = cause[:1].lower() + cause[1:]
    if not (place and place[1]):
        return f"{cause} at the end of the file; a quote or a bracket is not closed"
    line = (text + "\n").split("\n")[int(place[1]) - 1][:1000]
    if cause.startswith(("cannot overwrite", "cannot declare")):
        cause = "this is given twice; remove one, or join the two tables"
    else:
        cause = next((cure for looks, cure in _SLIPS if re.search(looks, line)), cause)
    return f"line {place[1]}, `{one_line(line, 60)}`: {cause}"


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name before any error about its settings."""
    try:
        yield
    except ConfigError as error:
        raise refusal([f"{source}: {line}" for line in error.lines or [str(error)]]) from error
