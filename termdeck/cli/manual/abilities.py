"""The table of what termdeck can do with each agent."""

from collections.abc import Iterable

from termdeck.agents.abilities import ABILITIES, gaps_of, version_run
from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.agents.profile import Profile

_INTRODUCTION = """\
Each "yes" is a case that `tests/agents/conformance/` runs on the real program, on Linux, against a
scripted model. Subscription logins and real models have not been tried. `termdeck agents` also
lists the agents in your config, and `termdeck doctor` notes one that is newer than was run.\
"""


def abilities_page() -> str:
    profiles = [one for one in Profiles(built_in_tables()).values() if one.program]
    run = sorted(filter(version_run, profiles), key=lambda one: (len(gaps_of(one)), one.name))
    never_run = " and ".join(f"`{one.name}`" for one in profiles if not version_run(one))
    parts = [
        "# What each agent can do",
        "<!-- Written by `make docs`. -->",
        _INTRODUCTION,
        _matrix(run),
        f"{never_run} have never been run. They are launched and resumed as their makers "
        "describe, and are otherwise read like "
        "[any other program](agents.md#an-agent-with-only-a-program).",
        "## The gaps",
        _table(("Agent", "Ability", "Why not"), (row for one in run for row in _gap_rows(one))),
        "## The abilities",
        _table(("Ability", "Means"), ((one.name, one.meaning) for one in ABILITIES)),
    ]
    return "\n\n".join(parts) + "\n"


def _matrix(profiles: list[Profile]) -> str:
    rows = [["Version run", *map(version_run, profiles)]]
    for ability in ABILITIES:
        marks = ("**no**" if ability.name in gaps_of(one) else "yes" for one in profiles)
        rows.append([ability.name, *marks])
    return _table(["", *(f"`{one.name}`" for one in profiles)], rows)


def _gap_rows(profile: Profile) -> list[tuple[str, ...]]:
    return [(f"`{profile.name}`", name, why) for name, why in gaps_of(profile).items()]


def _table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(heading)
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows))
