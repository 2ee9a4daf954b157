"""All settings: one dataclass for each table of the config file.

Each module in `sections/` names its dataclass `SECTION`. The class's `TABLE` is its name in the
file; "" takes the keys that stand before any table.
"""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from termdeck.config.files import naming, read_toml
from termdeck.config.keymap import Keymap, build_keymap
from termdeck.config.schema import Table, build, canonical, unknown
from termdeck.core.discovery import modules_of
from termdeck.core.paths import Paths

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    source: Path
    sections: Mapping[type, object]
    keymap: Keymap
    agents: Table
    """The `[agents.NAME]` tables as written; the profiles check them."""

    def __getitem__(self, section: type[T]) -> T:
        return cast(T, self.sections[section])


def section_classes() -> dict[str, Any]:
    sections = (module.SECTION for module in modules_of("termdeck.config.sections"))
    return {section.TABLE: section for section in sections}


def load_settings(paths: Paths) -> Settings:
    with naming(paths.config_file):
        return settings_from(read_toml(paths.config_file), paths.config_file)


def settings_from(table: Table, source: Path) -> Settings:
    classes = section_classes()
    top = [field.name for field in dataclasses.fields(classes[""])]
    tables = {canonical(name): value for name, value in table.items()}
    valid = [*top, *filter(None, classes), "keys", "agents"]
    for name in tables.keys() - valid:
        # A key that belongs under a table is the commonest slip, so offer those too.
        nested = [f"{t}.{f.name}" for t, c in classes.items() if t for f in dataclasses.fields(c)]
        raise unknown("setting", "", name, valid + nested)
    tables[""] = {name: tables[name] for name in top if name in tables}
    sections = {cls: build(cls, tables.get(name, {}), name) for name, cls in classes.items()}
    return Settings(
        source, sections, build_keymap(tables.get("keys", {})), tables.get("agents", {})
    )
