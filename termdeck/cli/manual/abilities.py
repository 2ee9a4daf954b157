"""The table of what termdeck can do with each agent, inside a page that is otherwise prose."""

from collections.abc import Iterable

from termdeck.agents.abilities import ABILITIES, gaps_of, version_run
from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from termdeck.agents.profile import Profile
from termdeck.core.errors import TermdeckError

START = "<!-- `make docs` writes the abilities from here. -->"
END = "<!-- `make docs` writes the abilities up to here. -->"


def with_abilities(page: str) -> str:
    """The page, with the tables written anew between its two markers."""
    before, _, rest = page.partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise TermdeckError(f"the page needs the line {START}, and later the line {END}")
    return "\n\n".join([before + START, *_paragraphs(), END + after])


def _paragraphs() -> list[str]:
    profiles = [one for one in Profiles(built_in_tables()).values() if one.program]
    run = sorted(filter(version_run, profiles), key=lambda one: (len(gaps_of(one)), one.name))
    never_run = " and ".join(f"`{one.name}`" for one in profiles if not version_run(one))
    return [
        _matrix(run),
        _table(("Agent", "Lacks", "Because"), (row for one in run for row in _gap_rows(one))),
        f"{never_run} have never been run. termdeck starts and resumes them as their makers "
        "describe, and [guesses their state](adding-an-agent.md#how-termdeck-guesses).",
    ]


def _matrix(profiles: list[Profile]) -> str:
    rows = [["The version that was tested", *map(version_run, profiles)]]
    for ability in ABILITIES:
        marks = ("**no**" if ability.name in gaps_of(one) else "yes" for one in profiles)
        rows.append([f"**{ability.name}**: {ability.meaning}", *marks])
    return _table(["", *(f"`{one.name}`" for one in profiles)], rows)


def _gap_rows(profile: Profile) -> list[tuple[str, ...]]:
    return [(f"`{profile.name}`", name, why) for name, why in gaps_of(profile).items()]


def _table(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(heading)
    return "\n".join(f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *rows))
