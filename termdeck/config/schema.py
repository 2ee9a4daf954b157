"""Turn TOML tables into dataclasses, with errors that name the key and the nearest valid name."""

import dataclasses
import math
import re
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from termdeck.core.errors import TermdeckError
from termdeck.core.text import nearest, one_line

T = TypeVar("T")
Table = Mapping[str, Any]

_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class ConfigError(TermdeckError):
    """A file of settings is wrong."""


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


def required(help: str) -> Any:
    """Declare a field that has no default."""
    return dataclasses.field(metadata={"help": help})


def canonical(key: str) -> str:
    """Letter case, and `-` for `_`, make no difference to a key."""
    return key.strip().lower().replace("-", "_")


def unknown(what: str, key: str, name: str, valid: typing.Iterable[str]) -> ConfigError:
    closest = nearest(name, valid)
    cure = f"; the nearest valid name is `{closest}`" if closest else ""
    return ConfigError(f"unknown {what} `{one_line(join(key, name))}`{cure}")


def join(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def build(cls: type[T], table: object, key: str = "") -> T:
    """Fill the dataclass `cls` from `table`, which stood at the dotted `key`."""
    fields = {field.name: field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    values = {}
    for written, value in as_table(table, key).items():
        field = fields.get(canonical(written))
        if field is None:
            raise unknown("setting", key, written, fields)
        where = join(key, field.name)
        values[field.name] = _checked(convert(field.type, value, where), field.metadata, where)
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise ConfigError(f"`{join(key, name)}` is missing")
    return cls(**values)


def as_table(value: object, key: str) -> Table:
    if not isinstance(value, Mapping):
        raise ConfigError(f"`{key}` must be a table, such as [{key}]")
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
        raise ConfigError(
            f"`{key}` cannot be `{one_line(word)}`; the nearest valid name is "
            f"`{nearest(word, arguments)}` (it takes {', '.join(arguments)})"
        )
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(convert(arguments[0], item, f"{key}[{n}]") for n, item in enumerate(items, 1))
    if origin is Mapping:
        table = as_table(value, key)
        return {name: convert(arguments[1], item, join(key, name)) for name, item in table.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return build(kind, value, key)
    if re.Pattern in (kind, origin):
        try:
            return re.compile(convert(str, value, key), re.MULTILINE)
        except re.error as error:
            raise ConfigError(f"`{key}` is not a valid regular expression: {error}") from error
    if kind is float and isinstance(value, int | float) and not isinstance(value, bool):
        if math.isfinite(value):
            return float(value)
    elif type(value) is kind:
        return value
    raise ConfigError(f"`{key}` must be {_NAMES[kind]}, not {one_line(repr(value), 40)}")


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
