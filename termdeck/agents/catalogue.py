"""The built-in profiles, with the user's additions and overrides."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal

from termdeck.agents.conditions import spelled_out
from termdeck.agents.folders import built_in_tables, declared_values
from termdeck.agents.profile import Profile, Words
from termdeck.config.files import naming, read_toml
from termdeck.config.schema import ConfigError, Table, as_table, build, canonical, convert, unknown
from termdeck.config.settings import Settings
from termdeck.core.errors import UsageError
from termdeck.core.text import one_line, suggestion

_GENERIC = Path(__file__).with_name("generic.toml")
# These name code in an agent's folder, so a config may use only what some folder's profile does.
_NAMING_CODE = ("channel", "conversation_file")
_SCREEN_RULES = ("menu", "states", "dialogs")


class Profiles(Mapping[str, Profile]):
    """Each is built at its first use, since compiling all patterns would slow every start."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._built: dict[str, Profile] = {}
        self.programs = {
            Path(str(table["program"])).name: name
            for name, table in reversed(list(tables.items()))
            if table.get("program")
        }
        """The agent that each program starts; of several, the first."""

    def __getitem__(self, name: str) -> Profile:
        if name not in self._built:
            self._built[name] = _profile(name, self._tables[name])
        return self._built[name]

    def is_session_variable(self, name: str) -> bool:
        """Whether some agent sets this variable to mark the programs that it starts."""
        alike = (one for start, one in self._session_variables if name.startswith(start))
        return any(name == pattern or fnmatchcase(name, pattern) for pattern in alike)

    @cached_property
    def _session_variables(self) -> set[tuple[str, str]]:
        """Each pattern with its literal start. Testing that first saves compiling most."""
        written = (table.get("session_variables", ()) for table in self._tables.values())
        patterns = (pattern for value in written for pattern in convert(Words, value, ""))
        return {(re.split(r"[*?[]", pattern)[0], pattern) for pattern in patterns}

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)


def load_profiles(settings: Settings) -> Profiles:
    tables = dict(built_in_tables())
    with naming(settings.source):
        changed = []
        for written, table in as_table(settings.agents, "agents").items():
            name = written.strip().lower()
            own = {canonical(k): v for k, v in as_table(table, f"agents.{name}").items()}
            like = str(own.pop("like", "")).lower()
            if like and like not in tables:
                raise unknown(f"agent in `agents.{name}.like`:", "", like, tables)
            for key in own.keys() & _NAMING_CODE:
                choices = Literal[("none", *declared_values(key))]  # type: ignore[valid-type]
                own[key] = convert(choices, own[key], f"agents.{name}.{key}")
            tables[name] = _overridden(tables.get(like or name, {"program": name}), own)
            changed.append(name)
        profiles = Profiles(tables)
        for name in changed:
            profiles[name]  # Build it now, to report the user's mistakes at once.
    return profiles


def _profile(name: str, own: Table) -> Profile:
    generic = read_toml(_GENERIC) if own.get("program") and "box" not in own else {}
    table = {**generic, **own, "name": name}
    if isinstance(table.get("menu"), str):
        table["menu"] = {"pattern": table["menu"]}
    try:
        table |= {key: spelled_out(table[key]) for key in _SCREEN_RULES if key in table}
        return build(Profile, table, f"agents.{name}")
    except RecursionError:
        raise ConfigError(f"the conditions of `agents.{name}` are nested too deeply") from None


def _overridden(base: Table, own: Table) -> Table:
    """Changing one permission mode, or one key of the box, keeps the others."""
    table = {**base, **own}
    for key, spelled in (("box", canonical), ("commands", canonical), ("permissions", _mode_name)):
        if isinstance(inner := own.get(key), Mapping):
            table[key] = {**base.get(key, {}), **{spelled(name): inner[name] for name in inner}}
    return table


def _mode_name(written: str) -> str:
    return canonical(written).replace("_", "-")


def profile_named(profiles: Profiles, name: str) -> Profile:
    if profile := profiles.get(name.lower()):
        return profile
    raise UsageError(
        f"unknown agent `{one_line(name)}`; {suggestion(name, profiles)}"
        f"There are: {', '.join(profiles)}"
    )


def profile_running(profiles: Profiles, program: str) -> Profile | None:
    """The agent that `program`, a name or a path, starts."""
    return profiles.get(profiles.programs.get(Path(program).name, ""))
