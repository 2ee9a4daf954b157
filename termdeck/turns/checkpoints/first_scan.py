"""Keep an agent's first prompt back until its workspace has been scanned once.

In a large tree that scan takes many seconds, and a file that the agent changed meanwhile would
have no copy. Later scans are quick, and have an earlier copy to fall back on.
"""

import asyncio

from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.session import Session

_LIMIT_SECONDS = 120
_QUIET_SECONDS = 1
_ENTERS = (b"\r", b"\n", b"\x1b[13u", b"\x1b[13;1u")


def submits(data: bytes) -> bool:
    """Whether there is an Enter in `data`, outside a paste."""
    return data.endswith(_ENTERS) or b"\r" in data.rpartition(b"\x1b[201~")[2]


class FirstScan:
    def __init__(self, deck: Deck, session: Session, scan: asyncio.Task[None]) -> None:
        self._deck, self._session = deck, session
        self._over = deck.events.spawn(_within_limit(scan))
        self._held: list[bytes] = []
        self._told = False

    async def wait(self) -> None:
        done, _ = await asyncio.wait([self._over], timeout=_QUIET_SECONDS)
        if not (done or self._told):
            self._told = True
            told = f"{self._session.name}: the prompt goes once the first checkpoint is taken"
            self._deck.events.emit(Message(told))
        await asyncio.wait([self._over])

    def holds(self, data: bytes) -> bool:
        """Take the Enter that would submit a prompt, and the keys that follow it."""
        prompts = not self._over.done() and self._session.state is not State.BLOCKED
        if not self._held and not (prompts and submits(data)):
            return False
        if not self._held:
            self._deck.events.spawn(self._pass_on())
        self._held.append(data)
        return True

    async def _pass_on(self) -> None:
        launch = self._session.launch_key
        await self.wait()
        held, self._held = self._held, []
        for data in held if self._session.launch_key == launch else ():
            self._deck.sessions.type(self._session, data)


async def _within_limit(scan: asyncio.Task[None]) -> None:
    await asyncio.wait([scan], timeout=_LIMIT_SECONDS)
