"""The built-in profiles, with the user's additions and overrides."""

from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.profile import Profile
from termdeck.config.files import naming, read_toml
from termdeck.config.schema import Table, as_table, build, canonical
from termdeck.config.settings import Settings
from termdeck.core.errors import UsageError
from termdeck.core.text import nearest, one_line

Profiles = Mapping[str, Profile]


def load_profiles(settings: Settings) -> Profiles:
    folder = Path(__file__).with_name("profiles")
    tables: dict[str, Table] = {
        path.stem: read_toml(path) for path in sorted(folder.glob("*.toml"))
    }
    with naming(settings.source):
        for written, table in as_table(settings.agents, "agents").items():
            name = written.strip().lower()
            own = {canonical(k): v for k, v in as_table(table, f"agents.{name}").items()}
            tables[name] = {**tables.get(name, {"program": name}), **own}
        return {
            name: build(Profile, {**table, "name": name}, f"agents.{name}")
            for name, table in tables.items()
        }


def profile_named(profiles: Profiles, name: str) -> Profile:
    if profile := profiles.get(name.lower()):
        return profile
    raise UsageError(
        f"unknown agent `{one_line(name)}`; did you mean `{nearest(name, profiles)}`? "
        f"There are: {', '.join(profiles)}"
    )


def profile_running(profiles: Profiles, program: str) -> Profile | None:
    """The agent that `program`, a name or a path, starts."""
    name = Path(program).name
    return next((p for p in profiles.values() if p.program and Path(p.program).name == name), None)
