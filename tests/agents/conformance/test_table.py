"""The table claims nothing that no case tries, and explains all that it does not claim."""

from termdeck.agents.abilities import ABILITIES, gaps_of, version_run
from tests.agents.conformance import test_day, test_history, test_modes, test_plans, test_shell
from tests.agents.conformance.suite import AGENTS, PROFILES


def test_every_ability_has_a_case():
    modules = (test_day, test_history, test_modes, test_plans, test_shell)
    tried = {ability for module in modules for ability in module.case.abilities.values()}
    assert tried == {ability.name for ability in ABILITIES}


def test_the_agents_marked_as_run_are_those_of_the_suite():
    assert {name for name, profile in PROFILES.items() if version_run(profile)} == set(AGENTS)


def test_each_of_their_gaps_has_its_reason():
    for agent in AGENTS:
        assert gaps_of(PROFILES[agent]) == PROFILES[agent].gaps, agent
