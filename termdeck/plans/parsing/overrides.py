"""The plan config: a TOML file that changes single steps without touching the plan."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path

from termdeck.config.files import naming, read_toml
from termdeck.config.schema import ConfigError, Table, as_table, build, join, setting, unknown
from termdeck.core.dataclass import dataclass
from termdeck.plans.model import Step


def _filled(values: tuple[str, ...]) -> None:
    if not all(value.strip() for value in values):
        raise ValueError("an empty one would always pass; write [] for none")


@dataclass(frozen=True)
class StepOverride:
    parallel: bool | None = setting(None, "Whether it runs beside its parallel neighbours.")
    agent: str | None = setting(None, "The agent that works on it.")
    model: str | None = setting(None, "That agent's model.")
    checks: tuple[str, ...] | None = setting(None, "Commands, in place of its own.", check=_filled)
    files: tuple[str, ...] | None = setting(None, "Files, in place of its own.", check=_filled)
    gate: bool | None = setting(None, "Whether it waits for approval.")

    def given(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}


Overrides = Mapping[str, StepOverride]
"""The keys are a step's coordinate or id, or a section's coordinate such as `s2`."""


def read_overrides(path: Path) -> Overrides:
    with naming(path):
        if not path.exists():
            raise ConfigError("there is no such plan config; check the path")
        overrides = {}
        for key, table in _tables(read_toml(path), ""):
            name = re.sub(r"^steps?\.", "", key.strip().lower())
            if name in overrides:
                raise ConfigError(f"`{name}` has two tables; keep one")
            overrides[name] = build(StepOverride, table, key)
        return overrides


def _tables(table: Table, key: str) -> Iterator[tuple[str, Table]]:
    """TOML reads [steps.s1.1] as three tables in each other, and [steps."s1.1"] as two."""
    own = {name: value for name, value in table.items() if not isinstance(value, Mapping)}
    if own and key.lower() in ("", "step", "steps"):
        raise ConfigError(f'`{next(iter(own))}` must stand under a step, such as [steps."s1.1"]')
    if own:
        yield key, own
    for name, value in table.items():
        if name not in own:
            yield from _tables(as_table(value, name), join(key, name))


def overrides_for(steps: Sequence[Step], overrides: Overrides) -> list[StepOverride]:
    """One for each step. What is said of a step wins over what is said of its section."""
    names = [(s.coordinate.partition(".")[0], s.coordinate, s.id.lower()) for s in steps]
    valid = dict.fromkeys(name for three in names for name in three)
    for name in sorted(overrides.keys() - valid.keys()):
        raise unknown("step", "", name, valid)
    merged = []
    for three in names:
        override = StepOverride()
        for name in filter(overrides.__contains__, three):
            override = replace(override, **overrides[name].given())  # type: ignore[arg-type]
        merged.append(override)
    return merged
