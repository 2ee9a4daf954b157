"""Whether a program of some name has a session's terminal right now."""

import asyncio
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple
from weakref import WeakKeyDictionary

import psutil

from termdeck.core.errors import TermdeckError
from termdeck.core.process_tree import status_fields
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session

_RUN_AS_ANOTHER_USER = ("sudo", "doas")
"""They may give their program a terminal of its own, so only their arguments name it."""
_GONE = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD)
_FRESH_SECONDS = 1.0
_REMOTE_SECONDS = 1.0


class _Sighting(NamedTuple):
    process: psutil.Process
    name: str
    at: float


class ForegroundNames:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._seen: WeakKeyDictionary[Session, _Sighting] = WeakKeyDictionary()

    def is_known(self, session: Session, patterns: Sequence[str]) -> bool:
        """Whether such a program was seen there before, and has not ended or stopped since."""
        if session.is_agent and _matches(session.profile.name, patterns):
            return True
        seen = self._seen.get(session)
        if not (seen and _matches(seen.name, patterns) and _runs(seen.process)):
            return False
        if time.monotonic() - seen.at > _FRESH_SECONDS:
            # It may have been sent to the background meanwhile, or have started a shell.
            self._seen[session] = seen._replace(at=time.monotonic())
            self._deck.events.spawn(self.find(session, patterns))
        return True

    async def find(self, session: Session, patterns: Sequence[str]) -> bool:
        if relay := session.relay:
            with suppress(TermdeckError, TimeoutError):
                # The key may be meant to leave a pane whose link has just frozen.
                async with asyncio.timeout(_REMOTE_SECONDS + 2 * relay.round_trip):
                    return (await relay.foreground(patterns)).runs
        seen = None
        if program := session.program:
            with suppress(TermdeckError):
                group = await self._deck.keeper.foreground(program.handle) or program.pid
                seen = await asyncio.to_thread(_first_named, group, patterns)
        if seen:
            self._seen[session] = seen
        else:
            self._seen.pop(session, None)
        return seen is not None


def _runs(process: psutil.Process) -> bool:
    try:
        if sys.platform == "linux":  # A key waits for this, and psutil takes four times as long.
            return status_fields(process.pid)[0] not in b"TZX"
        return process.status() not in _GONE
    except (OSError, psutil.Error):
        return False


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _first_named(group: int, patterns: Sequence[str]) -> _Sighting | None:
    for pid in _members(group):
        with suppress(psutil.Error):
            for name in _names_of(process := psutil.Process(pid)):
                if _matches(name, patterns):
                    return _Sighting(process, name, time.monotonic())
    return None


def _members(group: int) -> Iterator[int]:
    """The whole group counts: `git commit` leads the one that its editor is in."""
    yield group
    for pid in psutil.pids():
        with suppress(OSError):
            if pid != group and os.getpgid(pid) == group:
                yield pid


def _names_of(process: psutil.Process) -> Iterator[str]:
    yield (name := process.name())
    if name in _RUN_AS_ANOTHER_USER:
        yield from map(os.path.basename, process.cmdline()[1:])
    # Debian's `vi` and `editor` are links to `vim.basic`, and Nix runs `.nvim-wrapped`.
    yield os.path.basename(process.exe()).strip(".").removesuffix("-wrapped").partition(".")[0]
