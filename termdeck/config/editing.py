"""Change a TOML file, keeping its comments, its order and the way it was saved. It blocks."""

import os
from collections.abc import Mapping, MutableMapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Item, Table

from termdeck.config.dotted import Key, plain, spelled
from termdeck.config.files import naming, read_text
from termdeck.config.schema import ConfigError
from termdeck.core.decoding import decode, encode_like
from termdeck.core.files import holding_lock, replace_file
from termdeck.core.paths import Paths, private_folder


def locked(paths: Paths) -> AbstractContextManager[None]:
    """Hold this from reading a file to saving it, so that two changes do not undo each other."""
    return holding_lock(private_folder(paths.run) / "config.lock")


def changed_text(text: str, changes: Mapping[Key, object]) -> str:
    """A value of None removes its key."""
    try:
        document = tomlkit.parse(text if text.endswith("\n") or not text else text + "\n")
        for key, value in changes.items():
            _change(document, key, value)
    except TOMLKitError as error:
        raise ConfigError(str(error)) from error
    return tomlkit.dumps(document)


def _change(table: MutableMapping[str, Any], key: Key, value: object) -> None:
    name = next((name for name in table if plain(name) == plain(key[0])), key[0])
    if key[1:]:
        if name not in table and value is not None:
            for word in reversed(key[1:]):
                value = {word: value}
            table[name] = value
        elif isinstance(table.get(name), MutableMapping):
            _change(table[name], key[1:], value)
        elif value is not None:
            raise ConfigError(f"`{name}` is not a table, so it cannot hold `{spelled(key[1:])}`")
    elif value is not None:
        table[name] = value
    elif name in table:
        _remove(table, name)


def _remove(table: MutableMapping[str, Any], name: str) -> None:
    """A comment on the key's own line stays in the table."""
    item = table.item(name) if isinstance(table, Table | tomlkit.TOMLDocument) else None
    remark = item.trivia.comment if isinstance(item, Item) else ""
    del table[name]
    if remark and isinstance(table, Table | tomlkit.TOMLDocument):
        table.add(tomlkit.comment(remark.removeprefix("#").strip()))


def changed_file(path: Path, changes: Mapping[Key, object]) -> str:
    with naming(path):
        return changed_text(read_text(path), changes)


def save(path: Path, text: str) -> None:
    """Replace the file, in its encoding. A symlink, as into a repository of dotfiles, stays."""
    path = Path(os.path.realpath(path))
    try:
        before = path.read_bytes() if path.exists() else b""
        if before and not os.access(path, os.W_OK):
            raise ConfigError(f"{path} is read-only; change that, or store it with --stored")
        line_end = "\r\n" if "\r\n" in decode(before, str(path)) else "\n"
        data = encode_like(before, text.replace("\n", line_end))
        private_folder(path.parent)
        replace_file(path, data, durable=True, mode=0o600)
    except OSError as error:
        raise ConfigError(f"{path} cannot be written: {error.strerror}") from error
