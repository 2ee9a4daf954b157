"""Which key does what. Each module in `keymaps/` lists its `MODES`; `[keys.MODE]` rebinds them."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from typing import NamedTuple

from termdeck.config.schema import (
    ConfigError,
    ConfigProblems,
    as_table,
    build,
    canonical,
    convert,
    setting,
    unknown,
)
from termdeck.core.dataclass import dataclass
from termdeck.core.discovery import modules_of
from termdeck.core.errors import TermdeckError
from termdeck.core.keys import KEY_NAMES_ADVICE, normalise_key
from termdeck.core.text import one_line

DEFAULT_PREFIXES = ("ctrl+space", "ctrl+\\")
DIRECT = "direct"
"""The table that binds the deck's actions to keys with no prefix."""
_CLEAR_SCREEN = "ctrl+l"

_Claim = tuple[str, str, Sequence[str]]
"""Where in the settings the user gives keys to an action, that action, and the keys as written."""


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


class OwnAction(NamedTuple):
    """An action of the deck that the user has defined, with its keys as they were written."""

    action: str
    help: str
    hint: str
    keys: Sequence[str]
    direct: Sequence[str]
    where: str
    """Its table in the settings, which holds `key` and `direct`."""


def _check_keys(names: Iterable[str]) -> None:
    _canonical(names)


def _check_prefixes(names: Iterable[str]) -> None:
    if not _canonical(names):
        raise ValueError("it needs at least one key")


@dataclass(frozen=True)
class KeyOptions:
    """The prefix, and how keys behave. The key reference lists the tables of bindings."""

    prefix: tuple[str, ...] = setting(
        DEFAULT_PREFIXES,
        "The prefix, which you press before a key of `[keys.deck]`. Any key of the list works.",
        check=_check_prefixes,
    )
    repeat: tuple[str, ...] = setting(
        (),
        "Keys of `[keys.deck]` that you can press again and again after one prefix. The"
        " keys that move the focus or resize a pane always repeat.",
        check=_check_keys,
    )
    repeat_ms: int = setting(
        600,
        "How soon you must press a key for it to repeat, in milliseconds. 0 turns repeating off.",
        least=0,
        most=10_000,
    )
    resize_cells: int = setting(2, "How many cells a key moves a pane's edge.", least=1, most=200)
    wrap: bool = setting(
        True,
        "When you move the focus past an edge of the tab, go to the pane at the opposite edge.",
    )
    passthrough: Mapping[str, tuple[str, ...]] = setting(
        {},
        "For a key of `[keys.direct]`, the programs and agents that get it themselves while they "
        'are in the foreground, as in `"ctrl+h" = ["vim", "nvim"]`. `*` matches any text.',
    )
    passthrough_ms: int = setting(
        100,
        "How many milliseconds further keys wait for such a program to say whether it "
        "has used the key.",
        least=0,
        most=5000,
    )


@dataclass(frozen=True)
class Keymap:
    prefixes: tuple[str, ...]
    modes: Mapping[str, Mode]
    direct: Mapping[str, str]
    """The deck's action for each key that needs no prefix."""
    passthrough: Mapping[str, tuple[str, ...]]
    repeat: tuple[str, ...]
    repeat_ms: int
    resize_cells: int
    wrap: bool
    passthrough_ms: int

    def direct_keys(self, action: str) -> tuple[str, ...]:
        return tuple(key for key, its_action in self.direct.items() if its_action == action)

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


def build_keymap(table: object, own: Sequence[OwnAction] = ()) -> Keymap:
    """The defaults and the user's `own` actions, with the `[keys]` table applied."""
    modes, problems = default_modes(), ConfigProblems()
    deck = modes["deck"]
    added = (Binding(one.action, (), one.help, one.hint) for one in own)
    modes["deck"] = deck = deck._replace(bindings=(*deck.bindings, *added))
    options = [field.name for field in fields(KeyOptions)]
    tables: dict[str, object] = {}
    for written, value in as_table(table, "keys").items():
        if problems.full:
            break
        with problems.at(f"keys.{written}"):
            name = canonical(written) if canonical(written) in options else _dashed(written)
            if name not in (valid := [*options, DIRECT, *modes]):
                actions = [f"{one.name}.{b.action}" for one in modes.values() for b in one.bindings]
                raise unknown("setting", "keys", written, valid, actions)
            tables[name] = value
    chosen = KeyOptions()
    with problems.at("keys"):
        chosen = build(KeyOptions, {n: tables[n] for n in options if n in tables}, "keys")
    prefixes = _canonical(chosen.prefix)
    direct: dict[str, str] = {}
    with problems.at(f"keys.{DIRECT}"):
        claims = [(f"{one.where}.direct", one.action, one.direct) for one in own]
        claims += _claims(deck, tables.get(DIRECT, {}), DIRECT)
        direct = _owners(claims, partial(check_direct, prefixes))
    # After the prefix, these go to the program, unless the user binds them there.
    modes["deck"] = _without(deck, {*prefixes, *(direct.keys() & {_CLEAR_SCREEN})})
    for name, mode in modes.items():
        claims = [(f"{one.where}.key", one.action, one.keys) for one in own if name == "deck"]
        if not claims and name not in tables:
            continue
        with problems.at(f"keys.{name}"):
            modes[name] = _rebound(mode, claims + _claims(mode, tables.get(name, {}), name))
    passthrough: dict[str, tuple[str, ...]] = {}
    for written, programs in chosen.passthrough.items():
        with problems.at(f"keys.passthrough.{written}"):
            passthrough |= dict.fromkeys(_canonical([written]), programs)
    problems.check()
    repeat = _canonical(chosen.repeat)
    return Keymap(
        prefixes,
        modes,
        direct,
        passthrough,
        repeat,
        chosen.repeat_ms,
        chosen.resize_cells,
        chosen.wrap,
        chosen.passthrough_ms,
    )


def _dashed(name: str) -> str:
    return canonical(name).replace("_", "-")


def _canonical(names: Iterable[str]) -> tuple[str, ...]:
    try:
        return tuple(normalise_key(name) for name in names if name)
    except TermdeckError as error:
        raise ConfigError(f"{error} ({KEY_NAMES_ADVICE})") from error


def _is_key(name: str) -> bool:
    try:
        return bool(normalise_key(name))
    except TermdeckError:
        return False


def _claims(mode: Mode, table: object, name: str) -> list[_Claim]:
    where, claims, problems = f"keys.{name}", [], ConfigProblems()
    actions = {_dashed(binding.action): binding.action for binding in mode.bindings}
    for written, value in as_table(table, where).items():
        if problems.full:
            break
        with problems.at(key := f"{where}.{written}"):
            if (action := actions.get(_dashed(written))) is None:
                # An action may have a key's name, as `up` has, so the key must be one too.
                if (
                    isinstance(value, str)
                    and _is_key(written)
                    and (meant := actions.get(_dashed(value)))
                ):
                    raise ConfigError(
                        f'the action comes first: write `{meant} = "{one_line(written)}"`'
                    )
                raise unknown("action", where, written, actions.values())
            claims.append((key, action, convert(tuple[str, ...], value, key)))
    # What is wrong with the other lines is told too, so that one round of mending is enough.
    with problems.at(where):
        _owners(claims)
    problems.check()
    return claims


def _owners(claims: Iterable[_Claim], check: Callable[[str], object] = str) -> dict[str, str]:
    """The action of each key that the user has bound."""
    owners: dict[str, str] = {}
    problems = ConfigProblems()
    for where, action, names in claims:
        with problems.at(where):
            try:
                keys = _canonical(names)
                for key in keys:
                    check(key)
            except TermdeckError as error:
                raise ConfigError(f"`{where}`: {error}") from error
            for key in keys:
                if owners.setdefault(key, action) != action:
                    table = where.rpartition(".")[0]
                    raise ConfigError(
                        f"`{table}` gives `{key}` to both `{owners[key]}` and `{action}`"
                    )
    problems.check()
    return owners


def _rebound(mode: Mode, claims: Sequence[_Claim]) -> Mode:
    """A key that the user gives to one action is taken from whichever had it."""
    owners, named = _owners(claims), {action for _, action, _ in claims}

    def keys_of(binding: Binding) -> tuple[str, ...]:
        if binding.action in named:
            return tuple(key for key, action in owners.items() if action == binding.action)
        return tuple(key for key in binding.keys if key not in owners)

    return mode._replace(bindings=tuple(one._replace(keys=keys_of(one)) for one in mode.bindings))


def _without(mode: Mode, keys: Container[str]) -> Mode:
    bindings = (
        one._replace(keys=tuple(key for key in one.keys if key not in keys))
        for one in mode.bindings
    )
    return mode._replace(bindings=tuple(bindings))


def check_direct(prefixes: Sequence[str], key: str) -> None:
    if key in prefixes:
        raise ConfigError(f"`{key}` is the prefix; choose another key")
    if key in ("space", "enter", "backspace") or (len(key) == 1 and key.isalnum()):
        raise ConfigError(f"`{key}` could not be typed any more; add `ctrl+` or `alt+`")
