"""Choosing an agent in a form, with those that cannot start set apart."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping

from termdeck.agents.profile import SHELL
from termdeck.agents.readiness import agent_problems
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, Span, clip
from termdeck.ui.views.form import ChoiceField

AgentProblems = Mapping[str, str]
"""By agent, what keeps it from working. One that is ready is left out."""


async def find_agent_problems(client: Client) -> AgentProblems:
    profiles = list(client.deck.profiles.values())
    return await asyncio.to_thread(agent_problems, profiles, client.context.env)


class AgentChoice(ChoiceField):
    def __init__(
        self,
        names: Iterable[str],
        chosen: str,
        problems: AgentProblems,
        changed: Handler = lambda: None,
    ) -> None:
        ordered = sorted(names, key=lambda name: (name in problems, name == SHELL))
        super().__init__(lambda: ordered, chosen, problems, changed)
        self._problems = problems

    def warning(self) -> Line:
        return [("warning", self._problems[self.text])] if self.text in self._problems else []


class AgentTicks(AgentChoice):
    """Any number of agents, each any number of times."""

    def __init__(self, names: Iterable[str], problems: AgentProblems) -> None:
        super().__init__(names, "", problems)
        self._counts = Counter[str]()
        self.focused = False

    @property
    def agents(self) -> list[str]:
        return list(self._counts.elements())

    def insert(self, text: str) -> None:
        count = self._counts[self.text]
        counts = {" ": 0 if count else 1, "+": count + 1, "-": max(0, count - 1)}
        if text in counts:
            self._counts[self.text], self._typed = counts[text], ""
        else:
            super().insert(text)

    def hints(self) -> list[Hint]:
        return [("Space", "tick"), ("+", "once more"), *super().hints()]

    def lines(self, width: int, most: int = 1) -> list[Line]:
        """While no agent is ticked it says so, in as many lines, so that the form stands still."""
        lines = super().lines(width, most)
        if self.focused or self.agents:
            return lines
        return [clip([("muted", "no other agent")], width), *[[]] * (len(lines) - 1)]

    def word(self, option: str, chosen: bool) -> Span:
        count = self._counts[option]
        text = f"✓{option}×{count}" if count > 1 else f"✓{option}" if count else option
        if chosen and self.focused:
            return ("key", f"[{text}]")
        return ("ok strong" if count else "muted", f" {text} ")
