"""All settings: one dataclass for each table of the config file.

Each module in `sections/` names its dataclass `SECTION`. The class's `TABLE` is its name in the
file; "" takes the keys that stand before any table.
"""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast

from termdeck.config.dotted import Key, kind_at, typed
from termdeck.config.keymap import Keymap, KeyOptions, build_keymap
from termdeck.config.layers import Layer, merged, user_layers, with_sources
from termdeck.config.own_commands import own_actions
from termdeck.config.schema import (
    ConfigProblems,
    Table,
    build,
    canonical,
    refusal,
    unknown,
)
from termdeck.config.sections.general import General
from termdeck.core.dataclass import dataclass
from termdeck.core.discovery import modules_of
from termdeck.core.paths import Paths

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    layers: Sequence[Layer]
    sections: Mapping[type, object]
    keymap: Keymap
    agents: Table
    """The `[agents.NAME]` tables as written; the profiles check them."""

    def __getitem__(self, section: type[T]) -> T:
        return cast(T, self.sections[section])

    @property
    def source(self) -> str:
        """Where `agents` was written."""
        naming = (layer for layer in self.layers if "agents" in map(canonical, layer.table))
        return " and ".join(layer.source for layer in naming)


def section_classes() -> dict[str, Any]:
    sections = (module.SECTION for module in modules_of("termdeck.config.sections"))
    return {section.TABLE: section for section in sections}


def load_settings(paths: Paths, env: Mapping[str, str] = os.environ) -> Settings:
    return settings_of(load_layers(paths, env))


def load_layers(paths: Paths, env: Mapping[str, str]) -> list[Layer]:
    return user_layers(paths, env, [*section_classes(), "keys"], value_of)


def value_of(key: Key, text: str) -> object:
    """What `text` means for the setting at `key`."""
    classes, table = section_classes(), canonical(key[0])
    if table == "keys":
        kind = kind_at(KeyOptions, key[1:])
        return typed(text, int if kind is int else tuple[str, ...])
    inside = table and table in classes
    return typed(text, kind_at(classes[table], key[1:]) if inside else kind_at(classes[""], key))


def settings_of(layers: Sequence[Layer]) -> Settings:
    """Merge the layers and check the result. The error names every problem in it."""
    classes, problems = section_classes(), ConfigProblems()
    top = [field.name for field in dataclasses.fields(classes[""])]
    tables = {canonical(name): value for name, value in merged(layers).items()}
    valid = [*top, *filter(None, classes), "keys", "agents"]
    for name in (name for name in tables if name not in valid and not problems.full):
        # A key that belongs under a table is the commonest slip, so offer those too.
        inner = [f"{t}.{f.name}" for t, c in classes.items() if t for f in dataclasses.fields(c)]
        with problems.at(name):
            raise unknown("setting", "", name, valid, inner)
    tables[""] = {name: tables[name] for name in top if name in tables}
    sections = {}
    for name, cls in classes.items():
        with problems.at(name):
            sections[cls] = build(cls, tables.get(name, {}), name)
    with problems.at("keys"):
        general = sections.get(General)
        own = own_actions(general.commands) if general else []
        keymap = build_keymap(tables.get("keys", {}), own)
    if problems.found:
        raise refusal(with_sources(layers, problems.found))
    return Settings(layers, sections, keymap, tables.get("agents", {}))
