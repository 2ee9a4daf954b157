"""Remove a session's container when its program ends. Killing an engine's client does not."""

import asyncio
import os
import shlex
from collections.abc import Mapping
from subprocess import DEVNULL, PIPE

from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.environment import SESSION_VARIABLE, Environments
from termdeck.deck.session_events import Ended

_PATIENCE_SECONDS = 15
_GONE_OR_GOING = (b"no such container", b"already in progress")


class Removals:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._running: set[asyncio.Task[None]] = set()
        deck.events.listen(Ended, self._ended)
        deck.cleanup.push_async_callback(self.finished)

    async def finished(self) -> None:
        if self._running:
            await asyncio.wait(self._running)

    def _ended(self, ended: Ended) -> None:
        record = ended.session.record
        if command := record.container_removal:
            self._deck.sessions.update(record, container_removal=[])
            env = self._deck.part(Environments).of(record, os.environ)
            env.pop(SESSION_VARIABLE, None)  # Or it would be ended along with the session.
            task = self._deck.events.spawn(_remove(command, env))
            self._running.add(task)
            task.add_done_callback(self._running.discard)


async def _remove(command: list[str], env: Mapping[str, str]) -> None:
    failure = TermdeckError(f"a container may still be running; run `{shlex.join(command)}`")
    try:
        engine = await asyncio.create_subprocess_exec(
            *command, env=env, stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE
        )
    except OSError as error:
        raise failure from error
    try:
        _, said = await asyncio.wait_for(engine.communicate(), _PATIENCE_SECONDS)
    except TimeoutError:
        engine.kill()
        raise failure from None
    if engine.returncode and not any(sign in said.lower() for sign in _GONE_OR_GOING):
        raise failure
