"""The same cases on every real agent: one for each ability that `termdeck agents` claims for it.

An agent is slow to start, so the cases of one module share a launch, and run in the order in which
they are written. Each leaves its session ready for the next.
"""

import pytest

from termdeck.agents.abilities import abilities_of
from termdeck.agents.catalogue import Profiles
from termdeck.agents.folders import built_in_tables
from tests.harness.agents import FURTHER_AGENTS, REAL_AGENTS

PROFILES = Profiles(built_in_tables())
AGENTS = REAL_AGENTS + FURTHER_AGENTS


class Cases:
    def __init__(self):
        self.abilities = {}

    def __call__(self, ability):
        def register(case):
            self.abilities[case] = ability
            return case

        return register

    def of(self, agent):
        return [case for case, ability in self.abilities.items() if can(agent, ability)]

    def each_agent(self, test):
        """Marks the test that runs these cases."""
        agents = pytest.mark.parametrize("agent", [one for one in AGENTS if self.of(one)])
        return pytest.mark.agents(agents(test))

    def run(self, agent, *arguments):
        for case in self.of(agent):
            try:
                case(*arguments)
            except Exception as error:
                error.add_note(f"{agent} does not conform in `{self.abilities[case]}`")
                raise


def can(agent, ability):
    return agent in PROFILES and ability in abilities_of(PROFILES[agent])
