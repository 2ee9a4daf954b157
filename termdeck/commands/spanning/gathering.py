"""Ask several machines at once, and name those that do not answer in time."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from termdeck.commands.context import Context
from termdeck.commands.declaration import Command
from termdeck.commands.forwarding import run_on
from termdeck.commands.naming import with_ids_here
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.wire import WireError
from termdeck.machines.calls import NotSent
from termdeck.machines.machines import Machines
from termdeck.machines.messages import checked

T = TypeVar("T")
Row = dict[str, Any]

ANSWER_SECONDS = 4.0
_CONNECTING_SECONDS = 2.0


@dataclass(frozen=True)
class Gathering:
    context: Context
    command: Command
    arguments: Mapping[str, Any]
    only: str
    """The machine of `--on`. It gets all the time that it needs, and its failure is an error."""
    run_here: Callable[[Mapping[str, Any]], Awaitable[Any]]

    @property
    def machines(self) -> list[str]:
        return [self.only] if self.only else sorted(self.context.deck.part(Machines).replicas)

    async def everywhere(self, shape: Any, **changed: object) -> dict[str, Any]:
        """Each result by its machine, where "" is this one. Those of others have fitted `shape`."""
        asking = asyncio.create_task(self.elsewhere(shape, **changed))
        try:
            here = {} if self.only else {"": await self.run_here({**self.arguments, **changed})}
            return here | await asking
        finally:
            asking.cancel()

    async def elsewhere(self, shape: Any, **changed: object) -> dict[str, Any]:
        context, command = self.context, self.command

        async def ask(machine: str) -> Any:
            result = await run_on(machine, command, context, {**self.arguments, **changed})
            try:
                checked(result, shape)
            except WireError as error:
                raise TermdeckError(f"{machine}: {error}") from error
            return with_ids_here(machine, result, command.owns_id) if context.client else result

        return await self._each(ask, ANSWER_SECONDS)

    async def name_the_silent(self) -> None:
        """Tell the user which machines are out of reach, for a listing that uses only mirrors.

        It waits a moment, because a server that has just started is still making its links.
        """
        await self._each(self.context.deck.part(Machines).reach, _CONNECTING_SECONDS)

    async def _each(self, ask: Callable[[str], Awaitable[T]], seconds: float) -> dict[str, T]:
        if self.only:
            return {self.only: await ask(self.only)}
        answers: dict[str, T] = {}

        async def ask_one(machine: str) -> None:
            try:
                async with asyncio.timeout(seconds):
                    answers[machine] = await ask(machine)
            except TimeoutError:
                self.context.notice(f"{machine} gave no answer in {seconds:g} s")
            except TermdeckError as error:
                self.context.notice(error.cause if isinstance(error, NotSent) else str(error))

        await asyncio.gather(*map(ask_one, self.machines))
        return dict(sorted(answers.items()))


def marked(by_machine: Mapping[str, list[Row]]) -> list[Row]:
    """All the rows, each with its `machine`."""
    return [row | {"machine": name or None} for name, rows in by_machine.items() for row in rows]
