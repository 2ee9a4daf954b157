"""Turn TOML tables into dataclasses, with errors that name the key and the nearest valid name."""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeVar

from termdeck.core.errors import TermdeckError
from termdeck.core.text import name_advice, one_line

T = TypeVar("T")
Table = Mapping[str, Any]

_MOST_PROBLEMS = 50
_BARE = {bool: "true|false", int: "-?[0-9]+", float: "-?[0-9.]+"}
_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class ConfigError(TermdeckError):
    """A file of settings is wrong."""

    lines: Sequence[str] = ()
    """One line for each problem, if the error holds several."""


def refusal(lines: Sequence[str]) -> ConfigError:
    error = ConfigError(" · ".join(lines))
    error.lines = lines
    return error


class ConfigProblem(NamedTuple):
    key: str
    text: str


class ConfigProblems(ConfigError):
    """Gathers what is wrong, so that all of it is told at once."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[ConfigProblem] = []

    def __str__(self) -> str:
        return " · ".join(problem.text for problem in self.found)

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self.found += (
                error.found
                if isinstance(error, ConfigProblems)
                else [ConfigProblem(key, str(error))]
            )

    @property
    def full(self) -> bool:
        """Whether to stop looking, since finding the nearest name for each problem is slow."""
        return len(self.found) >= _MOST_PROBLEMS

    def check(self) -> None:
        if self.found:
            raise self


def setting(
    default: T,
    help: str,
    *,
    least: float | None = None,
    most: float | None = None,
    check: Callable[[Any], object] | None = None,
) -> T:
    """Declare a field. `check` raises TermdeckError or ValueError for a value that won't do."""
    metadata = {"help": help, "least": least, "most": most, "check": check}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def required(help: str, *, check: Callable[[Any], object] | None = None) -> Any:
    """Declare a field that has no default."""
    return dataclasses.field(metadata={"help": help, "check": check})


def canonical(key: str) -> str:
    """Letter case, and `-` for `_`, make no difference to a key."""
    return key.strip().lower().replace("-", "_")


def written_name(field: dataclasses.Field[Any]) -> str:
    """A field's key in the file. One that is a word of Python's, such as `in`, ends in `_`."""
    return field.name.removesuffix("_")


def unknown(
    what: str, key: str, name: str, valid: Iterable[str], elsewhere: Iterable[str] = ()
) -> ConfigError:
    """`elsewhere` holds the dotted names in other tables that may have been meant."""
    advice = name_advice(name, valid, elsewhere)
    return ConfigError(f"unknown {what} `{one_line(join(key, name))}`{advice}")


def twice(key: str) -> ConfigError:
    return ConfigError(f"`{one_line(key)}` is given twice, in two spellings; remove one")


def join(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def build(cls: type[T], table: object, key: str = "") -> T:
    """Fill the dataclass `cls` from `table`, which stood at the dotted `key`."""
    fields = {written_name(field): field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    values, problems, given = {}, ConfigProblems(), as_table(table, key)
    for written, value in given.items():
        if problems.full:
            break
        name = canonical(written)
        with problems.at(where := join(key, name)):
            if (field := fields.get(name)) is None:
                raise unknown("setting", key, written, fields)
            if name in values:
                raise twice(where)
            values[name] = _checked(convert(field.type, value, where), field.metadata, where)
    for name, field in fields.items():
        needed = field.default is field.default_factory is dataclasses.MISSING
        if needed and name not in map(canonical, given):
            problems.found.append(ConfigProblem(key, f"`{join(key, name)}` is missing"))
    problems.check()
    return cls(**{fields[name].name: value for name, value in values.items()})


def _each(kind: Any, items: Table) -> list[Any]:
    values, problems = [], ConfigProblems()
    for key, item in items.items():
        if problems.full:
            break
        with problems.at(key):
            values.append(convert(kind, item, key))
    problems.check()
    return values


def as_table(value: object, key: str) -> Table:
    if not isinstance(value, Mapping):
        name = re.sub(r"\[\d+\]", "", key)
        header = f"[[{name}]]" if key.endswith("]") else f"[{name}]"
        raise ConfigError(f"`{key}` must be a table, such as {header}")
    return value


def convert(kind: Any, value: object, key: str) -> Any:
    """`value` as the annotation `kind` describes it."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return value
    if origin in (types.UnionType, typing.Union):
        return convert(arguments[0], value, key)  # `X | None`; TOML has no None.
    if origin is Literal:
        if (word := str(value).strip().lower()) in arguments:
            return word
        raise ConfigError(f"`{key}` cannot be `{one_line(word)}`{name_advice(word, arguments)}")
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_each(arguments[0], {f"{key}[{n}]": one for n, one in enumerate(items, 1)}))
    if origin is Mapping:
        table = as_table(value, key)
        values = _each(arguments[1], {join(key, name): item for name, item in table.items()})
        return dict(zip(table, values, strict=True))
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return build(kind, value, key)
    if re.Pattern in (kind, origin):
        try:
            return re.compile(convert(str, value, key), re.MULTILINE)
        except (re.error, OverflowError, RecursionError) as error:
            raise ConfigError(f"`{key}` is not a valid regular expression: {error}") from error
    if isinstance(value, int) and abs(value) >= 1 << 63:
        raise ConfigError(f"`{key}` is too large")
    if isinstance(value, str) and "\0" in value:
        raise ConfigError(f"`{key}` holds a NUL character; remove it")
    if kind is float and isinstance(value, int | float) and not isinstance(value, bool):
        if math.isfinite(value):
            return float(value)
    elif type(value) is kind:
        return value
    quoted = isinstance(value, str) and re.fullmatch(_BARE[kind], value)
    cure = "; write it without quotes" if quoted else ""
    raise ConfigError(f"`{key}` must be {_NAMES[kind]}, not {one_line(repr(value), 40)}{cure}")


def _checked(value: Any, metadata: Table, key: str) -> Any:
    least, most = metadata.get("least"), metadata.get("most")
    if least is not None and value < least:
        raise ConfigError(f"`{key}` must be at least {least}")
    if most is not None and value > most:
        raise ConfigError(f"`{key}` must be at most {most}")
    if check := metadata.get("check"):
        try:
            check(value)
        except (TermdeckError, ValueError) as error:
            raise ConfigError(f"`{key}`: {error}") from error
    return value
