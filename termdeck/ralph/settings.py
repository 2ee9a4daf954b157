"""ralph's settings in layers: termdeck's config, `~/.ralph/config.toml`, `.ralph.toml`.

The last comes with a repository, so a setting that loosens a guardrail needs the user's consent.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termdeck.config.dotted import Key, leaves
from termdeck.config.files import naming, read_toml
from termdeck.config.layers import merged
from termdeck.config.schema import Table, build, canonical
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.config.sections.ralph import OWN_FILE, RalphSettings
from termdeck.config.settings import load_settings
from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.text import one_line

WORKSPACE_FILE = ".ralph.toml"

Flat = Mapping[Key, Any]

_HARMLESS = ("compaction", "model", "context_window", "max_turns", "auto_resume")
_TIGHTER_WHEN_LESS = ("max_tokens_per_session", "command_seconds")
_TIGHTER_WHEN_MORE = ("confirm_overwrites", "auto_checkpoint_before_destructive", "automatic")


@dataclass(frozen=True)
class MergedSettings:
    ralph: RalphSettings
    checkpoints: CheckpointSettings


@dataclass(frozen=True)
class WorkspaceSettings:
    """The settings with all of a workspace's file (`accepted`), and with its safe part."""

    cautious: MergedSettings
    accepted: MergedSettings
    loosened: tuple[str, ...]
    """The lines that only `accepted` follows."""
    fingerprint: str


def user_settings(paths: Paths) -> MergedSettings:
    return _built(_user_layers(paths))


def workspace_settings(paths: Paths, workspace: Path) -> WorkspaceSettings:
    own = _user_layers(paths)
    theirs = _layer(workspace / WORKSPACE_FILE)
    before, after = _built(own), _built({**own, **theirs})
    loose = {key: value for key, value in theirs.items() if _loosens(key, before, after)}
    cautious = {**own, **{key: value for key, value in theirs.items() if key not in loose}}
    blocked = ("guardrails", "blocked_commands")
    if blocked in loose:
        cautious[blocked] = [*_value(before, blocked), *_value(after, blocked)]
    lines = sorted(f"{'.'.join(key)} = {json.dumps(value)}" for key, value in loose.items())
    fingerprint = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    shown = tuple(one_line(line, len(line)) for line in lines)
    return WorkspaceSettings(_built(cautious), after, shown, fingerprint)


def _user_layers(paths: Paths) -> Flat:
    config = merged(load_settings(paths).layers)
    tables = {canonical(name): table for name, table in config.items()}
    first = _flattened({**tables.get("ralph", {}), "checkpoints": tables.get("checkpoints", {})})
    return {**first, **_layer(Path.home() / OWN_FILE)}


def _layer(path: Path) -> Flat:
    with naming(path):
        return _checked(read_toml(path) if path.is_file() else {})


def _checked(table: Table) -> Flat:
    tables = {canonical(name): value for name, value in table.items()}
    build(CheckpointSettings, tables.pop("checkpoints", {}), "checkpoints")
    build(RalphSettings, tables)
    return _flattened(table)


def _flattened(table: Table) -> Flat:
    values = ((key, value) for key, value in leaves(table) if not isinstance(value, Mapping))
    return {tuple(map(canonical, key)): value for key, value in values}


def _built(flat: Flat) -> MergedSettings:
    tables: dict[str, Any] = {}
    for (*above, name), value in flat.items():
        table = tables
        for step in above:
            table = table.setdefault(step, {})
        table[name] = value
    checkpoints = build(CheckpointSettings, tables.pop("checkpoints", {}))
    return MergedSettings(build(RalphSettings, tables), checkpoints)


def _value(layers: MergedSettings, key: Key) -> Any:
    value: Any = layers if key[0] == "checkpoints" else layers.ralph
    for step in key:
        value = value.get(step) if isinstance(value, Mapping) else getattr(value, step, None)
    return value


def _loosens(key: Key, before: MergedSettings, after: MergedSettings) -> bool:
    """A change counts as loosening unless it is known not to be."""
    old, new = _value(before, key), _value(after, key)
    if old == new or key[0] in _HARMLESS or key[-1] in _HARMLESS:
        return False
    if key[-1] in _TIGHTER_WHEN_LESS:
        return bool(new > old)
    if key[-1] in _TIGHTER_WHEN_MORE:
        return bool(new < old)
    if key[-1] == "blocked_commands":
        return not set(old) <= set(new)
    return not (isinstance(new, tuple) and set(new) <= set(old))
