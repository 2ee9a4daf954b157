"""A run's secrets: its whole environment, and the commands that it was given.

The keeper holds them, so they outlive the server and the pane that started the run.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.core.secrets import masked
from termdeck.deck.deck import Deck
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.withheld import held_words, hold_words, is_masked, unmasked
from termdeck.plans.workers.lane import OTHER_CHECKOUT

_RUN_VARIABLE = "TERMDECK_RUN"


class RunEnvironment:
    def __init__(self, deck: Deck, run: Run) -> None:
        self._deck, self._run = deck, run
        self._held_by: int | None = None
        """The pid of the keeper that holds the environment.

        A new keeper has to be given it again.
        """
        self._values: dict[str, str] = {}
        self._asking = asyncio.Lock()

    async def get(self) -> Mapping[str, str]:
        """The run's variables. After a reboot, a login shell gives those that were not stored."""
        keeper = self._deck.keeper
        async with self._asking:
            while keeper.pid is None:  # It has died, and is being replaced.
                await asyncio.sleep(0.1)
            await self.recall()
            if self._run.active:
                self._give_secrets({})
            if not self._values:
                await self.set({**await self._deck.part(LoginEnvironment).get(), **self._run.env})
            elif self._held_by != keeper.pid:
                await self.set(self._values)
            return self._values

    async def renew(self, env: Mapping[str, str]) -> None:
        """Add the variables of whoever resumes the run.

        They replace the run's own of the same name.
        """
        await self.recall()
        self._give_secrets(env)
        await self.set({**self._run.env, **self._values, **env})

    async def set(self, env: Mapping[str, str]) -> None:
        self._values = {name: env[name] for name in env.keys() - OTHER_CHECKOUT}
        self._values[_RUN_VARIABLE] = self._run.id
        await self._deck.keeper.hold(self._run.name, self._values)
        await self._hold_commands(self._commands())
        self._held_by = self._deck.keeper.pid

    async def release(self) -> None:
        with suppress(TermdeckError):
            await self._deck.keeper.hold(self._run.name, {})
        await self._hold_commands([])
        self._held_by = None

    async def recall(self) -> None:
        """Fetch from the keeper the variables and commands that the database holds only masked."""
        keeper = self._deck.keeper
        if not self._values:
            self._values, self._held_by = await keeper.held(self._run.name), keeper.pid
            if not is_masked(self._commands()):
                # 0.1.0 stored the commands whole, and so did not give them to the keeper.
                await self._hold_commands(self._commands())
            elif held := await held_words(self._deck, self._run.name):
                self._set_commands(held)

    async def _hold_commands(self, words: Sequence[str]) -> None:
        if any(masked(command) != command for command in self._commands()):
            await hold_words(self._deck, self._run.name, words)

    def _give_secrets(self, env: Mapping[str, str]) -> None:
        self._set_commands(unmasked(self._commands(), env, f"termdeck plan resume {self._run.id}"))

    def _commands(self) -> list[str]:
        options = self._run.options
        return [options.agent_command, options.review_command, *options.checks]

    def _set_commands(self, commands: Sequence[str]) -> None:
        options = self._run.options
        options.agent_command, options.review_command, *options.checks = commands
