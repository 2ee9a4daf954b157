"""Move keys between actions, and work out the fewest changes to the settings that say so."""

from termdeck.config.dotted import Key, plain_key
from termdeck.config.keymap import DIRECT, check_direct
from termdeck.config.layers import sources
from termdeck.config.own_commands import action_of
from termdeck.config.schema import ConfigError, canonical, unknown
from termdeck.config.sections.general import General
from termdeck.config.settings import Settings

_COMMAND_FIELDS = {"deck": "key", DIRECT: "direct"}


class Rebinding:
    """A `table` is one below `[keys]`: a mode's name, or `direct`."""

    def __init__(self, settings: Settings) -> None:
        keymap = settings.keymap
        self._before = {
            name: {key: one.action for one in mode.bindings for key in one.keys}
            for name, mode in keymap.modes.items()
        } | {DIRECT: dict(keymap.direct)}
        self._owners = {table: dict(owners) for table, owners in self._before.items()}
        self._written = sources(settings.layers)
        self._commands = {action_of(name): name for name in settings[General].commands}

    def add_command(self, name: str) -> str:
        """Returns the action of a command that is written along with these changes."""
        self._commands[action_of(name)] = name
        return action_of(name)

    def owner(self, table: str, key: str) -> str | None:
        return self._owners[table].get(key)

    def keys(self, table: str, action: str) -> list[str]:
        return [key for key, owner in self._owners[table].items() if owner == action]

    def give(self, table: str, key: str, action: str) -> str | None:
        """Returns the action that has lost the key. The new key comes first, so hints show it."""
        if self.owner(table, key) == action:
            return None
        loser = self.take(table, key)
        self._owners[table] = {key: action} | self._owners[table]
        return loser

    def take(self, table: str, key: str) -> str | None:
        return self._owners[table].pop(key, None)

    def changes(self) -> dict[Key, object]:
        changes: dict[Key, object] = {}
        for table, owners in self._owners.items():
            before = self._before[table]
            for action in dict.fromkeys([*reversed(owners.values()), *before.values()]):
                had, has = {k for k in before if before[k] == action}, self.keys(table, action)
                if had != set(has):
                    only_lost_to_others = had > set(has) and had <= owners.keys()
                    changes |= self._written_as(table, action, has, only_lost_to_others)
        return changes

    def _written_as(
        self, table: str, action: str, keys: list[str], only_lost_to_others: bool
    ) -> dict[Key, object]:
        where, value = ("keys", table, action), keys[0] if len(keys) == 1 else keys
        if (name := self._commands.get(action)) and table in _COMMAND_FIELDS:
            return {("commands", name, _COMMAND_FIELDS[table]): value, where: None}
        # A default gives way by itself, and so comes back when the other binding is removed.
        if only_lost_to_others and plain_key(where) not in self._written:
            return {}
        return {where: value}


def bind_key(settings: Settings, name: Key, key: str, add: bool) -> tuple[dict[Key, object], str]:
    """The changes that give `key` to the prefix or an action, and a sentence on what loses it."""
    keymap, keys = settings.keymap, Rebinding(settings)
    if plain_key(name) == ("prefix",):
        check_direct((), key)
        tables = () if key in keymap.prefixes else ("deck", DIRECT)
        losses = [_loss(settings, keys, table, keys.take(table, key), key) for table in tables]
        prefixes = list(dict.fromkeys([*(keymap.prefixes if add else ()), key]))
        return keys.changes() | {("keys", "prefix"): prefixes}, "; ".join(filter(None, losses))
    table = _named("table", name[0], ["prefix", DIRECT, *keymap.modes])
    if len(name) != 2 or table == "prefix":
        raise ConfigError("name a table and one of its actions, as in `deck.zoom`, or `prefix`")
    mode = keymap.modes["deck" if table == DIRECT else table]
    action = _named("action", name[1], [one.action for one in mode.bindings])
    if table == DIRECT:
        check_direct(keymap.prefixes, key)
    elif key in keymap.prefixes and table != "deck":
        raise ConfigError(f"`{key}` is the prefix; choose another key")
    for old in () if add else keys.keys(table, action):
        keys.take(table, old)
    loss = _loss(settings, keys, table, keys.give(table, key, action), key)
    return keys.changes(), loss


def _named(what: str, written: str, valid: list[str]) -> str:
    for name in valid:
        if canonical(name) == canonical(written):
            return name
    raise unknown(what, "", written, valid)


def _loss(settings: Settings, keys: Rebinding, table: str, loser: str | None, key: str) -> str:
    if loser is None:
        return ""
    mode = settings.keymap.modes["deck" if table == DIRECT else table]
    does = next(one.help for one in mode.bindings if one.action == loser)
    if left := keys.keys(table, loser):
        return f"“{does}” has lost {key}, and still has {' '.join(left)}"
    if table == DIRECT:
        return f"“{does}” has lost {key}"
    fate = "is in the palette" if table == "deck" else "has no key"
    return f"“{does}” has lost {key}, and {fate} now"
