"""Follow each shell from folder to folder, so that it comes back in the last one."""

import asyncio
import os

from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Effected, Printed
from termdeck.terminal.effects import Directory

_SETTLE_SECONDS = 0.2


class ShellFolders:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._due: set[str] = set()
        self._reported: dict[str, str] = {}
        self._seen: dict[str, str] = {}
        deck.events.listen(Printed, lambda printed: self._schedule(printed.session))
        deck.events.listen(Effected, self._effected)
        deck.events.listen(Closed, self._closed)

    def _closed(self, closed: Closed) -> None:
        self._reported.pop(closed.session.id, None)
        self._seen.pop(closed.session.id, None)

    def _effected(self, event: Effected) -> None:
        if isinstance(event.effect, Directory) and not event.replayed:
            self._reported[event.session.id] = event.effect.path

    def _schedule(self, session: Session) -> None:
        """A shell prints its prompt after each `cd`."""
        if session.id not in self._due and session.program and session.is_shell:
            self._due.add(session.id)
            self._deck.events.spawn(self._follow(session))

    async def _follow(self, session: Session) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        self._due.discard(session.id)
        if session.program is None:
            return
        record, reported = session.record, self._reported.pop(session.id, "")
        folder, self._seen[session.id] = await asyncio.to_thread(
            _latest, session.program.pid, record.cwd, reported, self._seen.get(session.id, "")
        )
        if folder != record.cwd:
            record.cwd = folder
            self._deck.sessions.save(record)


def _latest(pid: int, known: str, reported: str, seen: str) -> tuple[str, str]:
    """The shell's folder, and the system's name for its process's folder.

    The shell's own report keeps the name of a link, and also comes from a nested shell. Over ssh
    it may name a folder that is not here.
    """
    from termdeck.deck.processes import folder_of

    actual = folder_of(pid) or seen
    if os.path.isabs(reported) and os.path.isdir(reported):
        return reported, actual
    moved = actual not in (seen, os.path.realpath(known))
    return actual if moved else known, actual


def nearest_folder(folder: str) -> str:
    """`folder`, or the closest one above it that still exists. It blocks."""
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder
