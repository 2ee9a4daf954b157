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

    async def wait(self) -> None:
        if not (await asyncio.wait([self._over], timeout=_QUIET_SECONDS))[0]:
            self._tell("the prompt goes once the first checkpoint is taken")
        await asyncio.wait([self._over])

    def holds(self, data: bytes) -> bool:
        """Take the Enter that would submit a prompt, and the keys that follow it."""
        if self._session.state is State.BLOCKED:
            return False
        if self._held:
            self._tell("your keys go once the first checkpoint is taken")
        elif not self._over.done() and submits(data):
            self._deck.events.spawn(self._pass_on())
        else:
            return False
        self._held.append(data)
        return True

    async def _pass_on(self) -> None:
        session, launch = self._session, self._session.launch_key
        await self.wait()
        held, self._held = self._held, []
        # An Enter that was meant for the input box must not answer a dialog.
        if session.launch_key != launch or session.state is State.BLOCKED:
            self._tell("its screen has changed, so the prompt was not sent", error=True)
            return
        for data in held:
            self._deck.sessions.type(session, data)

    def _tell(self, text: str, error: bool = False) -> None:
        self._deck.events.emit(Message(f"{self._session.label}: {text}", error=error))


async def _within_limit(scan: asyncio.Task[None]) -> None:
    await asyncio.wait([scan], timeout=_LIMIT_SECONDS)
