"""The options that a run goes on with."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from termdeck.config.project import ProjectSettings
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.clock import clock_text
from termdeck.core.run import RunOptions
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.plans.repair.wording import list_changes
from termdeck.plans.starting import EXCLUSIVE, options_from, spelled

_LISTS = {
    "checks": "run's check",
    "default_checks": "project's check",
}


def changed_options(
    old: RunOptions, asked: Mapping[str, Any], settings: PlanSettings, own: ProjectSettings
) -> RunOptions:
    """The old options with those that were `asked` for.

    Commands from the settings are read again.
    """
    fresh, new = options_from(asked, settings, own), replace(old)
    names = (field.name for field in fields(RunOptions))
    given = {name for name in names if _is_given(asked.get(name))}
    for name in given:
        setattr(new, name, getattr(fresh, name))
    for pair in EXCLUSIVE:
        for one, other in (pair, pair[::-1]):
            if one in given:
                setattr(new, other, getattr(RunOptions(), other))
    # A model's name means nothing to another agent.
    if new.agent.lower() != old.agent and "model" not in given:
        new.model = ""
    if new.agent.lower() == old.fallback_agent and "fallback_agent" not in given:
        new.fallback_agent = ""
    new.allow = list(dict.fromkeys([*old.allow, *fresh.allow]))
    new.default_checks = fresh.default_checks
    return new


def option_changes(old: RunOptions, new: RunOptions, now: float) -> Iterator[str]:
    def shown(name: str, value: object) -> str:
        if name == "until" and isinstance(value, float) and value:
            return clock_text(value, now)
        text = f"{value:g}" if isinstance(value, float) else one_line(str(value), 80)
        return (f"`{text}`" if " " in text else text) if value else "none"

    workers = [shown("", one.agent or one.agent_command) for one in (old, new)]
    if (old.agent, old.agent_command) != (new.agent, new.agent_command):
        yield f"the worker is now {workers[1]}, not {workers[0]}"
    for name in (field.name for field in fields(RunOptions)):
        before, after = getattr(old, name), getattr(new, name)
        if name == "allow":
            yield from (f"`{one_line(one)}` is now allowed" for one in after if one not in before)
        elif name in _LISTS:
            yield from list_changes(_LISTS[name], [*map(masked, before)], [*map(masked, after)])
        elif before == after or name in ("agent", "agent_command"):
            continue
        elif isinstance(after, bool):
            yield f"{spelled(name)} is now {'on' if after else 'off'}"
        else:
            was = f", not {shown(name, before)}" if before else ""
            yield f"{spelled(name)} is now {shown(name, after)}{was}"


def _is_given(value: object) -> bool:
    """0 counts as given, since it lifts a limit."""
    return value is not None and value is not False and value != []
