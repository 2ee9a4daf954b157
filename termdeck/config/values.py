"""Every setting in force, with where it came from."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from termdeck.config.dotted import Key, leaves, plain_key
from termdeck.config.keymap import DIRECT, KeyOptions
from termdeck.config.layers import DEFAULT, Layer, sources
from termdeck.config.projects import checked
from termdeck.config.schema import written_name
from termdeck.config.settings import Settings
from termdeck.core.dataclass import dataclass

PROJECT = "project"
"""Begins the keys of the current folder's project."""


@dataclass(frozen=True)
class SettingValue:
    key: Key
    value: Any
    source: str


def user_values(settings: Settings) -> Iterator[SettingValue]:
    table: dict[str, Any] = {}
    for kind, section in sorted(settings.sections.items(), key=lambda pair: _table(pair[0])):
        table |= {_table(kind): _data(section)} if _table(kind) else _data(section)
    keymap = settings.keymap
    table["agents"] = settings.agents
    options = KeyOptions(
        keymap.prefixes,
        keymap.repeat,
        keymap.repeat_ms,
        keymap.resize_cells,
        keymap.wrap,
        keymap.passthrough,
        keymap.passthrough_ms,
    )
    actions = (binding.action for binding in keymap.modes["deck"].bindings)
    direct = {DIRECT: {action: list(keymap.direct_keys(action)) for action in actions}}
    table["keys"] = _data(options) | direct
    table["keys"] |= {
        name: {binding.action: list(binding.keys) for binding in mode.bindings}
        for name, mode in keymap.modes.items()
    }
    decided = sources(settings.layers)
    for key, value in leaves(table):
        if value is not None or key[0] != "projects":
            yield SettingValue(key, value, decided.get(plain_key(key), DEFAULT))


def project_values(layers: Sequence[Layer]) -> Iterator[SettingValue]:
    decided = sources(layers)
    for name, value in _data(checked(layers)).items():
        yield SettingValue((PROJECT, name), value, decided.get((name,), DEFAULT))


def _table(kind: Any) -> str:
    return str(kind.TABLE)


def _data(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {
            written_name(field): _data(getattr(value, field.name))
            for field in dataclasses.fields(value)
        }
    if isinstance(value, Mapping):
        return {name: _data(item) for name, item in value.items()}
    return [*map(_data, value)] if isinstance(value, tuple) else value
