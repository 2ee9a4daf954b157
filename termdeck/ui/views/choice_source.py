"""Ask each machine what the new-session dialog may offer, without the dialog waiting."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.deck.start_choices import AgentOption, StartChoices
from termdeck.machines.calls import NotSent
from termdeck.machines.machines import Machines
from termdeck.machines.messages import checked
from termdeck.ui.client import Client

_UNKNOWN = StartChoices(agents={"…": AgentOption()})
_MOST_AGENTS, _MOST_PROJECTS, _MOST_FOLDERS = 100, 500, 2000


class ChoiceSource:
    def __init__(self, client: Client, beside: Session | None) -> None:
        self._client, self._beside = client, beside
        self._choices: dict[str, StartChoices] = {}
        self._asking: dict[str, asyncio.Task[None]] = {}
        self.problems: dict[str, str] = {}
        """By machine, why it has not answered."""
        self.arrived: Callable[[str], None] = lambda _: None

    def has(self, machine: str) -> bool:
        return machine in self._choices

    def of(self, machine: str) -> StartChoices:
        """Until the machine has answered, this gives a placeholder. `arrived` is then called."""
        if not self.has(machine) and machine not in self._asking:
            self._ask(machine)
        return self._choices.get(machine, _UNKNOWN)

    async def fetch(self, machine: str) -> None:
        """Wait for the machine's answer. If it has failed before, reconnect to it first."""
        if self.problems.pop(machine, "") and machine:
            self._client.deck.part(Machines)[machine].link.reconnect()
        asking = self._asking.get(machine)
        await asyncio.wait([asking if asking and not asking.done() else self._ask(machine)])
        if not self.has(machine):
            raise TermdeckError(self.problems.get(machine, "nothing was started"))

    async def folders_like(self, machine: str, path: str) -> list[str]:
        if not self.has(machine):
            return []
        found = await self._client.call("machine folders", on=machine, start=path)
        return [name for name in checked(found, list[str])[:_MOST_FOLDERS] if name.isprintable()]

    def close(self) -> None:
        for task in self._asking.values():
            task.cancel()

    def _ask(self, machine: str) -> asyncio.Task[None]:
        task = self._asking[machine] = self._client.deck.events.spawn(self._load(machine))
        return task

    async def _load(self, machine: str) -> None:
        try:
            told = await self._call(machine)
            self._choices[machine] = _bounded(checked(told, StartChoices))
            self.arrived(machine)
        except TermdeckError as error:
            self.problems[machine] = error.cause if isinstance(error, NotSent) else str(error)
        self._client.redraw()

    async def _call(self, machine: str) -> object:
        """On any machine but the pane's, it proposes this project's checkout if there is one."""
        ask, beside = partial(self._client.call, "machine choices", on=machine), self._beside
        if beside and beside.machine == machine:
            return await ask(session=beside.id)
        if machine:
            with suppress(TermdeckError):
                return await ask(cwd=".")
        return await ask()


def _bounded(choices: StartChoices) -> StartChoices:
    agents = dict(islice(choices.agents.items(), _MOST_AGENTS)) or _UNKNOWN.agents
    projects = choices.projects[:_MOST_PROJECTS]
    return replace(choices, folder=choices.folder[:4096], agents=agents, projects=projects)
