"""Choosing an agent in a form, with those that cannot start set apart."""

import asyncio
import shutil
from collections.abc import Iterable, Mapping

from termdeck.agents.profile import SHELL, Profile
from termdeck.agents.readiness import lack_of
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.views.form import ChoiceField

Lacks = Mapping[str, str]
"""By agent, what keeps it from working. One that is ready is left out."""


async def find_lacks(client: Client) -> Lacks:
    env, profiles = client.context.env, list(client.deck.profiles.values())

    def lack(profile: Profile) -> str:
        if profile.program and not shutil.which(profile.command[0], path=env.get("PATH")):
            return "is not on your PATH" + (f": {profile.install}" if profile.install else "")
        return lack_of(profile, env)

    def look() -> Lacks:
        return {
            one.name: f"{one.title or one.name} {why}" for one in profiles if (why := lack(one))
        }

    return await asyncio.to_thread(look)


class AgentChoice(ChoiceField):
    def __init__(self, names: Iterable[str], chosen: str, lacks: Lacks) -> None:
        ordered = sorted(names, key=lambda name: (name in lacks, name == SHELL))
        super().__init__(lambda: ordered, chosen, lacks)
        self._lacks = lacks

    def warning(self) -> Line:
        return [("warning", self._lacks[self.text])] if self.text in self._lacks else []
