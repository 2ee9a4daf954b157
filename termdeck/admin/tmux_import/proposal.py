"""The changes to the settings that bring a user's habits along, and what to tell of them."""

from collections.abc import Mapping
from dataclasses import field
from typing import NamedTuple

from termdeck.admin.tmux_import.loading import LeftOut
from termdeck.config.dotted import Key, plain_key
from termdeck.config.settings import Settings
from termdeck.config.values import user_values
from termdeck.core.dataclass import dataclass


class Carried(NamedTuple):
    what: str
    becomes: str


@dataclass
class Proposal:
    settings: Settings
    changes: dict[Key, object] = field(default_factory=dict)
    carried: list[Carried] = field(default_factory=list)
    moved: list[Carried] = field(default_factory=list)
    """termdeck's actions that lose a key."""
    left_out: list[LeftOut] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._values = {plain_key(one.key): one.value for one in user_values(self.settings)}

    def set(self, key: Key, value: object) -> None:
        """What holds already is not written."""
        now = self._values.get(plain_key(key))
        if now != value and now != [value]:
            self.changes[key] = value

    def add_table(self, where: Key, name: str, table: Mapping[str, object]) -> str:
        """Returns its name, which is that of a table like it if there is one."""
        tables: dict[str, dict[str, object]] = {}
        for one in user_values(self.settings):
            if one.key[: len(where)] == where and len(one.key) == len(where) + 2:
                tables.setdefault(one.key[-2], {})[one.key[-1]] = one.value
        for key, value in self.changes.items():
            if key[: len(where)] == where:
                tables.setdefault(key[-2], {})[key[-1]] = value
        # The user may have tuned an imported command since, so only its line and place count.
        for known, fields in tables.items():
            if all(
                fields.get(part) == table[part] for part in table.keys() & {"run", "in", "side"}
            ):
                return known
        taken = {plain_key((known,)) for known in tables}
        names = (name if n == 1 else f"{name}-{n}" for n in range(1, len(tables) + 2))
        name = next(one for one in names if plain_key((one,)) not in taken)
        self.changes |= {(*where, name, part): value for part, value in table.items()}
        return name
