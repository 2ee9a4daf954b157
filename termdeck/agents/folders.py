"""Find the agents' folders and load what they hold. This is the only list of agents.

An agent's folder is any folder of this package that has a `profile.toml`.
"""

import importlib
import re
from collections import ChainMap, UserDict
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from termdeck.config.files import naming, read_toml
from termdeck.config.schema import Table, unknown

AgentModule = Literal["logs", "headless", "channel", "choices", "modes"]

_PACKAGE = Path(__file__).parent


class _Dialogs(UserDict[str, Any]):
    """An agent's `dialogs.toml`. Parsing every agent's would slow each start."""

    def __init__(self, agent: str) -> None:
        self._agent = agent

    @cached_property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(_read(self._agent, "dialogs.toml"))

    def __contains__(self, key: object) -> bool:
        return key == "dialogs" and key in self.data

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return self.data[key]


@cache
def built_in_tables() -> Mapping[str, Table]:
    """Each folder's `profile.toml` joined with its `dialogs.toml`, in alphabetical order."""
    return {
        agent: ChainMap(_Dialogs(agent), dict(_read(agent, "profile.toml"))) for agent in _agents()
    }


@cache
def agents_with(module: AgentModule) -> tuple[str, ...]:
    """The agents whose folder has this module. It imports none of them."""
    return tuple(agent for agent in _agents() if (_PACKAGE / agent / f"{module}.py").is_file())


def agent_module(agent: str, module: AgentModule) -> ModuleType | None:
    """Import `AGENT/MODULE.py`, if there is one. Importing them all would slow every start."""
    if agent not in agents_with(module):
        return None
    return importlib.import_module(f"{__package__}.{agent}.{module}")


@cache
def declared_values(key: str) -> Mapping[str, str]:
    """Each value that a folder's profile gives to `key`, and the first agent that does so."""
    values: dict[str, str] = {}
    for agent, table in built_in_tables().items():
        if key in table:
            values.setdefault(table[key], agent)
    return values


def agent_declaring(key: str, value: str) -> str:
    """The agent whose own profile has `key = value`, or ""."""
    return declared_values(key).get(value, "")


@cache
def own_file_patterns() -> tuple[str, ...]:
    """The names, with wildcards, of the files that agents keep for themselves in a workspace."""
    lists = sorted(_PACKAGE.glob("*/ignored.txt"))
    return tuple(name for path in lists for name in path.read_text().split())


@cache
def _agents() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in _PACKAGE.glob("*/profile.toml")))


def _read(agent: str, name: str) -> Table:
    path = _PACKAGE / agent / name
    with naming(path):
        table = dict(read_toml(path))
        fragments = table.pop("fragments", {})
        return {key: _expanded(value, fragments) for key, value in table.items()}


def _expanded(value: Any, fragments: Mapping[str, str]) -> Any:
    """Replace each `{{name}}` in the strings of `value` with that entry of `[fragments]`."""

    def fragment(match: re.Match[str]) -> str:
        if match[1] not in fragments:
            raise unknown("fragment", "", match[1], fragments)
        return fragments[match[1]]

    if isinstance(value, str) and "{{" in value:
        return re.sub(r"\{\{(\w+)\}\}", fragment, value)
    if isinstance(value, list):
        return [_expanded(item, fragments) for item in value]
    if isinstance(value, dict):
        return {key: _expanded(item, fragments) for key, item in value.items()}
    return value
