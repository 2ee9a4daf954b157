"""Which key does what. Each module in `keymaps/` lists its `MODES`; `[keys.MODE]` rebinds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from termdeck.config.schema import ConfigError, as_table, canonical, convert, unknown
from termdeck.core.discovery import modules_of
from termdeck.core.errors import TermdeckError
from termdeck.core.keys import normalise_key

DEFAULT_PREFIXES = ("ctrl+space", "ctrl+\\")


class Binding(NamedTuple):
    action: str
    keys: tuple[str, ...]
    """Canonical key names. With none, the action is found in the palette."""
    help: str
    hint: str = ""
    """A word or two for the hint bar; "" keeps it out."""


class Mode(NamedTuple):
    """The keys of one place. Several modules may add to the same name."""

    name: str
    title: str
    bindings: tuple[Binding, ...]


def bind(action: str, keys: str, help: str, hint: str = "") -> Binding:
    return Binding(action, tuple(keys.split()), help, hint)


@dataclass(frozen=True)
class Keymap:
    prefixes: tuple[str, ...]
    modes: Mapping[str, Mode]

    def action(self, mode: str, key: str) -> str | None:
        return next((b.action for b in self.modes[mode].bindings if key in b.keys), None)

    def keys(self, mode: str, action: str) -> tuple[str, ...]:
        return next(b.keys for b in self.modes[mode].bindings if b.action == action)


def default_modes() -> dict[str, Mode]:
    modes: dict[str, Mode] = {}
    for module in modules_of("termdeck.config.keymaps"):
        for mode in module.MODES:
            known = modes.get(mode.name, mode._replace(bindings=()))
            modes[mode.name] = Mode(
                mode.name, known.title or mode.title, known.bindings + mode.bindings
            )
    return modes


def build_keymap(table: object) -> Keymap:
    modes = default_modes()
    prefixes: tuple[str, ...] = DEFAULT_PREFIXES
    for written, value in as_table(table, "keys").items():
        name = _dashed(written)
        if name == "prefix":
            if not (prefixes := _keys(value, "keys.prefix")):
                raise ConfigError("`keys.prefix` needs at least one key")
        elif name in modes:
            modes[name] = _rebound(modes[name], value)
        else:
            actions = [f"{one.name}.{b.action}" for one in modes.values() for b in one.bindings]
            raise unknown("setting", "keys", written, ["prefix", *modes, *actions])
    return Keymap(prefixes, modes)


def _dashed(name: str) -> str:
    return canonical(name).replace("_", "-")


def _rebound(mode: Mode, table: object) -> Mode:
    """A key that the user gives to one action is taken from whichever had it."""
    where = f"keys.{mode.name}"
    actions = [binding.action for binding in mode.bindings]
    chosen: dict[str, tuple[str, ...]] = {}
    owners: dict[str, str] = {}
    for written, value in as_table(table, where).items():
        action = _dashed(written)
        if action not in actions:
            raise unknown("action", where, written, actions)
        chosen[action] = _keys(value, f"{where}.{action}")
        for key in chosen[action]:
            if owners.setdefault(key, action) != action:
                raise ConfigError(f"`{where}` gives `{key}` to both `{owners[key]}` and `{action}`")
    bindings = (
        b._replace(keys=chosen.get(b.action, tuple(key for key in b.keys if key not in owners)))
        for b in mode.bindings
    )
    return mode._replace(bindings=tuple(bindings))


def _keys(value: object, where: str) -> tuple[str, ...]:
    names = convert(tuple[str, ...], value, where)
    try:
        return tuple(normalise_key(name) for name in names if name)
    except TermdeckError as error:
        raise ConfigError(f"`{where}`: {error}") from error
