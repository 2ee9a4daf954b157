"""Settings named by dotted keys, and values given as bare text, as a shell has them."""

import dataclasses
import json
import re
import tomllib
import types
import typing
from collections.abc import Iterator, Mapping
from typing import Any

from termdeck.config.schema import ConfigError, Table, canonical, written_name
from termdeck.core.text import one_line

Key = tuple[str, ...]

_WORD = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^."'\s]+))\s*(?:\.(?!$)|$)""")
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


def split_key(text: str) -> Key:
    words = list(_WORD.finditer(text))
    if not words or "".join(word[0] for word in words) != text:
        raise ConfigError(f"`{one_line(text)}` is not a key; write it like `sidebar.width`")
    return tuple(word[1] or word[2] or word[3] or "" for word in words)


def spelled(key: Key) -> str:
    return ".".join(word if re.fullmatch(r"[\w-]+", word) else written(word) for word in key)


def plain(word: str) -> str:
    """A key's word in the form in which it is compared. A folder's name stays as it is."""
    return word if "/" in word else canonical(word)


def plain_key(key: Key) -> Key:
    return tuple(map(plain, key))


def nested(key: Key, value: object) -> Table:
    return {key[0]: nested(key[1:], value) if key[1:] else value}


def leaves(table: Table, above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from leaves(value, (*above, name))
        else:
            yield (*above, name), value


def kind_at(kind: Any, key: Key) -> Any:
    """The annotation of the field at `key` below the dataclass `kind`; `Any` if there is none."""
    if typing.get_origin(kind) is types.UnionType:
        kind = typing.get_args(kind)[0]
    if not key:
        return kind
    if typing.get_origin(kind) is Mapping:
        return kind_at(typing.get_args(kind)[1], key[1:])
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    named = (field for field in fields if written_name(field) == canonical(key[0]))
    return next((kind_at(field.type, key[1:]) for field in named), Any)


def typed(text: str, kind: Any) -> object:
    """The value that `text` means for a setting of `kind`. Quotes and brackets are optional."""
    word = text.strip().lower()
    if kind is bool and word in _YES + _NO:
        return word in _YES
    listed = typing.get_origin(kind) is tuple
    if listed and not word:
        return []
    if kind is str or (listed and not word.startswith("[")):
        return text
    try:
        return tomllib.loads(f"value = {text.strip()}")["value"]
    except (ValueError, RecursionError):
        return text


def written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
