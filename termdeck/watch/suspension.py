"""Undo a Ctrl+Z in a pane where no shell could bring the program back.

Some programs really stop. Others, such as Claude Code, give the terminal up and wait for SIGCONT,
while the system discards their stop signal because nobody could resume them. Those look like any
running program, so the key is the only sign. SIGCONT revives both kinds, and harms no other.
"""

import asyncio
import os
import signal
from contextlib import suppress

from termdeck.deck.deck import Deck
from termdeck.deck.foreground import foreground_job
from termdeck.deck.session import Session
from termdeck.deck.session_events import Typed
from termdeck.watch import timing
from termdeck.watch.keys import keys_in
from termdeck.watch.watches import Watches

_KEY = "ctrl+z"


class Suspensions:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._revivals: dict[str, asyncio.Task[None]] = {}
        deck.events.listen(Typed, self._typed)
        deck.sessions.input_guards.append(self._would_freeze_a_container)

    def _would_freeze_a_container(self, session: Session, data: bytes) -> bool:
        """No signal is sure to reach a program in a container, so it never gets the key."""
        contained = bool(session.record.image)
        return contained and keys_in(data) == [_KEY] and not self._has_shell(session)

    def _has_shell(self, session: Session) -> bool:
        watch = self._deck.part(Watches).of(session.id)
        return watch.program.is_shell if watch else session.is_shell

    def _typed(self, typed: Typed) -> None:
        if not typed.data.isalnum() and _KEY in keys_in(typed.data):
            if earlier := self._revivals.get(typed.session.id):
                earlier.cancel()
            self._revivals[typed.session.id] = self._deck.events.spawn(self._revive(typed.session))

    async def _revive(self, session: Session) -> None:
        program = session.program
        for pause in timing.REVIVE:
            await asyncio.sleep(pause)
            if program is None or session.program is not program:
                break
            # A shell's jobs have groups of their own, and are the shell's to resume. Its own group
            # still gets the signal, because `exec` may have put another program in its place.
            job = None if self._has_shell(session) else await foreground_job(self._deck, session)
            with suppress(OSError):
                os.killpg(job or program.pid, signal.SIGCONT)
        del self._revivals[session.id]
