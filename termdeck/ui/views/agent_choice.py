"""Choosing an agent in a form, with those that cannot start set apart."""

import asyncio
import shutil
from collections.abc import Iterable, Mapping

from termdeck.agents.profile import SHELL, Profile
from termdeck.agents.readiness import missing_requirement
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.views.form import ChoiceField

AgentProblems = Mapping[str, str]
"""By agent, what keeps it from working. One that is ready is left out."""


async def find_agent_problems(client: Client) -> AgentProblems:
    env, profiles = client.context.env, list(client.deck.profiles.values())

    def lack(profile: Profile) -> str:
        if profile.program and not shutil.which(profile.command[0], path=env.get("PATH")):
            return "is not on your PATH" + (f": {profile.install}" if profile.install else "")
        return missing_requirement(profile, env)

    def look() -> AgentProblems:
        return {
            one.name: f"{one.title or one.name} {why}" for one in profiles if (why := lack(one))
        }

    return await asyncio.to_thread(look)


class AgentChoice(ChoiceField):
    def __init__(self, names: Iterable[str], chosen: str, problems: AgentProblems) -> None:
        ordered = sorted(names, key=lambda name: (name in problems, name == SHELL))
        super().__init__(lambda: ordered, chosen, problems)
        self._problems = problems

    def warning(self) -> Line:
        return [("warning", self._problems[self.text])] if self.text in self._problems else []
