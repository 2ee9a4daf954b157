"""Read a TOML file as people really save it."""

import codecs
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termdeck.config.schema import ConfigError, Table

SIZE_LIMIT = 1 << 20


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
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"line {line} is not UTF-8; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> Table:
    text = read_text(path)
    try:
        return tomllib.loads(text if text.endswith("\n") else text + "\n")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        pasted = any(mark in text for mark in "“”‘’\xa0")
        hint = "; it holds curly quotes or no-break spaces, which TOML refuses" if pasted else ""
        raise ConfigError(f"{error}{hint}") from error


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name before any error about its settings."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{source}: {error}") from error
