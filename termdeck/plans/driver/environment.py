"""A run's whole environment, secrets included. The keeper holds it, so it outlives the server.

The keeper remembers the environment of each program that runs, and asking it again for the same
program starts no second one. So a `cat` that waits for input is all that it takes.
"""

import asyncio
import shutil
from collections.abc import Mapping
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.deck.deck import Deck
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.keeper.link import Kept, Spawn

_HOLDER = ("/bin/cat",)
_MARK = "TERMDECK_RUN"
_OTHER_CHECKOUT = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
_END_OF_INPUT = b"\x04"
_DISMISS_TRIES = 500
_LOG_BYTES = 1 << 16


class RunEnvironment:
    def __init__(self, deck: Deck, run: Run) -> None:
        self._deck, self._run = deck, run
        self._held_by: int | None = None
        self._values: dict[str, str] = {}
        self._asking = asyncio.Lock()

    async def get(self) -> Mapping[str, str]:
        """After a reboot, a login shell gives what could not be written down."""
        async with self._asking:
            while self._deck.keeper.pid is None:  # It has died, and is being replaced.
                await asyncio.sleep(0.1)
            return await self._get()

    async def _get(self) -> Mapping[str, str]:
        if not self._values:
            self._values = await self._recall()
        if not self._values:
            await self.set({**await self._deck.part(LoginEnvironment).get(), **self._run.env})
        elif self._held_by != self._deck.keeper.pid:
            await self.set(self._values)
        return self._values

    async def set(self, env: Mapping[str, str]) -> None:
        self._values = {name: env[name] for name in env.keys() - _OTHER_CHECKOUT}
        self._values[_MARK] = self._run.id
        await self._dismiss(await self._holder({}))
        await self._holder(self._values)
        self._held_by = self._deck.keeper.pid

    async def release(self) -> None:
        with suppress(TermdeckError):
            await self._dismiss(await self._holder({}))
        self._held_by = None
        folder = self._deck.paths.session_folder(self._run.name)
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _recall(self) -> dict[str, str]:
        env = await self._deck.keeper.environment((await self._holder({})).handle)
        self._held_by = self._deck.keeper.pid
        return env if _MARK in env else {}

    async def _holder(self, env: dict[str, str]) -> Kept:
        name = self._run.name
        return await self._deck.keeper.spawn(
            Spawn(name, name, _HOLDER, env, "/", 80, 24, _LOG_BYTES)
        )

    async def _dismiss(self, holder: Kept) -> None:
        keeper = self._deck.keeper
        keeper.type(holder.handle, _END_OF_INPUT)
        with suppress(TermdeckError):  # The keeper has forgotten it.
            for _ in range(_DISMISS_TRIES):
                keeper.release(holder.handle)
                await keeper.environment(holder.handle)
                await asyncio.sleep(0.01)
