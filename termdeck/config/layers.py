"""Where settings come from, lowest first, and how they add up."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from termdeck.config.dotted import Key, leaves, nested, plain, plain_key, split_key
from termdeck.config.files import naming, parse_toml, read_text, with_line
from termdeck.config.schema import ConfigError, ConfigProblem, Table, canonical, twice
from termdeck.core import overrides
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.store.settings import stored_settings

DEFAULT = "default"
DATABASE = "database"


@dataclass(frozen=True)
class Layer:
    source: str
    """A file's path, a variable's name, `database` or `--set`."""
    table: Table
    file: Path | None = None
    text: str = ""
    """The file as it was read, to say on which line a mistake is."""


def user_files(paths: Paths, env: Mapping[str, str]) -> list[Path]:
    named = (env.get(name) for name in (overrides.CONFIG_FILE, overrides.USER_CONFIG_FILE))
    return [paths.config_file, *(Path(path) for path in named if path)]


def file_layer(path: Path, optional: bool = False) -> Layer:
    with naming(path):
        if not (optional or os.path.exists(path)):
            raise ConfigError("there is no such file; check its name")
        table = parse_toml(text := read_text(path))
        # Merging would hide a top-level key that is spelled twice. `build` finds those in tables.
        loose = Counter(plain(name) for name in table if not isinstance(table[name], Mapping))
        if repeated := [name for name, count in loose.items() if count > 1]:
            raise twice(repeated[0])
        return Layer(str(path), table, path, text)


def user_layers(
    paths: Paths, env: Mapping[str, str], tables: Iterable[str], read: Callable[[Key, str], object]
) -> list[Layer]:
    """`read` gives the value that some text stands for, at a key."""
    layers = [Layer(DATABASE, stored_settings(paths.database))]
    layers += [file_layer(path, path == paths.config_file) for path in user_files(paths, env)]
    for source, key, text in _assignments(env, tables):
        layers.append(Layer(source, nested(key, read(key, text))))
    return layers


def _assignments(env: Mapping[str, str], tables: Iterable[str]) -> Iterator[tuple[str, Key, str]]:
    for name in sorted(env):
        if name.startswith(overrides.SETTING_PREFIX):
            words = name.removeprefix(overrides.SETTING_PREFIX).lower()
            table, _, rest = words.partition("_")
            simple = "__" not in words and rest and table in tables
            yield name, (table, rest) if simple else tuple(words.split("__")), env[name]
    try:
        given = [str(one) for one in json.loads(env.get(overrides.ASSIGNMENTS) or "[]")]
    except (ValueError, TypeError):
        raise ConfigError(f"{overrides.ASSIGNMENTS} is not a JSON list; unset it") from None
    for assignment in given:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise ConfigError(f"--set takes KEY=VALUE, not `{one_line(assignment, 60)}`")
        yield "--set", split_key(key), text


def merged(layers: Iterable[Layer]) -> Table:
    """Tables add up, key by key. Any other value, a list too, replaces the one below."""
    result: Table = {}
    for layer in layers:
        result = _over(result, layer.table)
    return result


def _over(lower: Table, upper: Table) -> Table:
    result: dict[str, Any] = dict(lower)
    spellings = {plain(name): name for name in lower}
    for written, value in upper.items():
        name = spellings.setdefault(plain(written), written)
        both = isinstance(value, Mapping) and isinstance(result.get(name), Mapping)
        result[name] = _over(result[name], value) if both else value
    return result


def sources(layers: Iterable[Layer]) -> dict[Key, str]:
    """The layer that decides each value, by its plain key."""
    return {plain_key(key): layer.source for layer in layers for key, _ in leaves(layer.table)}


def with_sources(layers: Sequence[Layer], problems: Iterable[ConfigProblem]) -> list[str]:
    """Each problem as a line that begins with the highest layer that sets its key."""
    held = [
        (canonical(".".join(key)), layer)
        for layer in reversed(layers)
        for key in _every_key(layer.table)
    ]
    lines = []
    for problem in problems:
        key = canonical(problem.key).partition("[")[0]
        layer = next((layer for name, layer in held if name == key), layers[-1])
        lines.append(f"{layer.source}: {with_line(layer.text, problem)}")
    return lines


def _every_key(table: Table, above: Key = ()) -> Iterator[Key]:
    for name, value in table.items():
        yield (*above, name)
        if isinstance(value, Mapping):
            yield from _every_key(value, (*above, name))
