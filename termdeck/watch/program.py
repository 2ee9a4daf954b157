"""The program that a watch follows, and the ways to wait on it and to type into it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.core.timers import Alarm
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.keeper.link import Kept
from termdeck.terminal.events import Paste
from termdeck.terminal.keyboard import key_named
from termdeck.watch import timing


class LookTimer(Alarm):
    """Tells a watch when to look next."""

    def __init__(self) -> None:
        self._woken = asyncio.Event()
        super().__init__(self._woken.set)

    def within(self, seconds: float = timing.LOOK) -> None:
        super().within(seconds)

    async def wait(self) -> None:
        await self._woken.wait()
        self._woken.clear()


@dataclass(frozen=True)
class WatchedProgram:
    """What stays the same for as long as the program runs."""

    deck: Deck
    session: Session
    kept: Kept
    is_agent: bool
    is_shell: bool
    """Both describe what was launched. The session's own change when an agent is typed into it."""
    look: LookTimer = field(default_factory=LookTimer)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held for a look, and for an answer by keys."""

    @property
    def running(self) -> bool:
        return self.session.program is self.kept

    def quiet_for(self) -> float:
        return time.monotonic() - self.session.last_output

    async def until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition came to hold in time, while the program ran."""
        deadline = time.monotonic() + seconds
        while not condition():
            if not self.running or time.monotonic() > deadline:
                return False
            await asyncio.sleep(timing.POLL)
        return True

    def press(self, *names: str) -> None:
        self.deck.sessions.deliver(self.session, map(key_named, names))

    def paste(self, text: str) -> None:
        """As one line, since a line break could submit half of it."""
        self.deck.sessions.deliver(self.session, [Paste(one_line(text, len(text)).encode())])


class RequestChanged(TermdeckError):
    def __init__(self, session: Session) -> None:
        super().__init__(f"{session.label}'s request has changed or is gone; nothing was sent")


class AnswerNotTaken(TermdeckError):
    def __init__(self, session: Session) -> None:
        super().__init__(
            f"{session.label} has not taken the answer; look at its pane before trying again"
        )
