"""A run's whole environment, secrets included. The keeper holds it, so it outlives the server."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.deck.restore.login import LoginEnvironment

_RUN_VARIABLE = "TERMDECK_RUN"
_OTHER_CHECKOUT = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
"""These would send a worker's git to the checkout that the run was started from."""


class RunEnvironment:
    def __init__(self, deck: Deck, run: Run) -> None:
        self._deck, self._run = deck, run
        self._held_by: int | None = None
        """The pid of the keeper that has it."""
        self._values: dict[str, str] = {}
        self._asking = asyncio.Lock()

    async def get(self) -> Mapping[str, str]:
        """After a reboot, a login shell gives what could not be written down."""
        keeper = self._deck.keeper
        async with self._asking:
            while keeper.pid is None:  # It has died, and is being replaced.
                await asyncio.sleep(0.1)
            if not self._values:
                self._values, self._held_by = await keeper.held(self._run.name), keeper.pid
            if not self._values:
                await self.set({**await self._deck.part(LoginEnvironment).get(), **self._run.env})
            elif self._held_by != keeper.pid:
                await self.set(self._values)
            return self._values

    async def set(self, env: Mapping[str, str]) -> None:
        self._values = {name: env[name] for name in env.keys() - _OTHER_CHECKOUT}
        self._values[_RUN_VARIABLE] = self._run.id
        await self._deck.keeper.hold(self._run.name, self._values)
        self._held_by = self._deck.keeper.pid

    async def release(self) -> None:
        with suppress(TermdeckError):
            await self._deck.keeper.hold(self._run.name, {})
        self._held_by = None
