"""Put each agent to sleep that has been idle for `sleep.after_minutes`."""

import asyncio
import time
from contextlib import suppress

from termdeck.config.sections.sleep import SleepSettings
from termdeck.core.session import State
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.session import Session
from termdeck.deck.session_events import Seen, StateChanged


class SleepTimer:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._timers: dict[str, asyncio.TimerHandle] = {}
        deck.events.listen(StateChanged, lambda changed: self._set(changed.session))
        deck.events.listen(Seen, lambda seen: self._set(seen.session, least=self._period))
        deck.events.listen(Reloaded, self._reloaded)

    @property
    def _period(self) -> float:
        return self._deck.settings[SleepSettings].after_minutes * 60

    def _reloaded(self, _event: Reloaded) -> None:
        for session in self._deck.sessions:
            self._set(session)

    def _set(self, session: Session, least: float = 0) -> None:
        if timer := self._timers.pop(session.id, None):
            timer.cancel()
        if self._period and session.is_agent and session.program and session.state is State.IDLE:
            self._timers[session.id] = asyncio.get_running_loop().call_later(
                max(least, self._period - self._idle_for(session)),
                lambda: self._deck.events.spawn(self._try(session)),
            )

    def _idle_for(self, session: Session) -> float:
        """Output counts in a focused pane, where it may be the user's scrolling."""
        tabs = self._deck.tabs
        focused = any(tabs.focused(viewpoint) == session.id for viewpoint in tabs.attached)
        used_at = max(session.last_input, session.last_output if focused else 0)
        unused_for = time.monotonic() - used_at if used_at else self._period
        return min(time.time() - session.state_since, unused_for)

    async def _try(self, session: Session) -> None:
        from termdeck.sleep.falling import CannotSleep, put_to_sleep

        if self._idle_for(session) < self._period:
            self._set(session)
            return
        with suppress(CannotSleep):
            await put_to_sleep(self._deck, session)
        # No event tells that a job has ended, so one that was refused is asked again.
        self._set(session, least=self._period)
