"""Another machine's scrollback arrives newest first. What reads it must wait for its lines."""

from termdeck.core.errors import TermdeckError
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.ui.client import Client

_ALL = range(1 << 60)


class Arrival:
    def __init__(self, client: Client, session: Session) -> None:
        self._client, self._session = client, session

    def lacks(self, lines: range = _ALL) -> bool:
        relay = self._session.relay
        return relay is not None and relay.lacks(lines)

    async def wait(self, lines: range = _ALL) -> None:
        """Wait until these lines have arrived, or their machine is out of reach."""
        session = self._session
        if self.lacks(lines):
            with self._client.busy(f"fetching the scrollback from {session.machine}"):
                await self._client.deck.events.until(
                    lambda: session.offline or not self.lacks(lines), ScreenChanged, Changed
                )

    def check(self, lines: range = _ALL) -> None:
        if self._session.offline and self.lacks(lines):
            raise TermdeckError(f"only part of the scrollback is here: {self._session.offline}")

    async def need(self, lines: range = _ALL) -> None:
        await self.wait(lines)
        self.check(lines)
