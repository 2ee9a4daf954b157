"""The names of the programs that have a session's terminal right now."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

import psutil

from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session

_RUN_AS_ANOTHER_USER = ("sudo", "doas")
"""They may give their program a terminal of its own, so only their arguments name it."""


async def runs_one_of(deck: Deck, session: Session, patterns: Sequence[str]) -> bool:
    """Whether its agent, or a program in its foreground, has one of these names."""
    if (program := session.program) is None:
        return False
    if session.is_agent and _matches(session.profile.name, patterns):
        return True
    try:
        group = await deck.keeper.foreground(program.handle) or program.pid
    except TermdeckError:
        return False
    return await asyncio.to_thread(any, (_matches(name, patterns) for name in _names_in(group)))


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)


def _names_in(group: int) -> Iterator[str]:
    """The whole group counts: `git commit` leads the one that its editor is in."""
    yield from _names_of(group)
    for pid in psutil.pids():
        with suppress(OSError):
            if pid != group and os.getpgid(pid) == group:
                yield from _names_of(pid)


def _names_of(pid: int) -> Iterator[str]:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        yield (name := process.name())
        if name in _RUN_AS_ANOTHER_USER:
            yield from map(os.path.basename, process.cmdline()[1:])
        # Debian's `vi` and `editor` are links to `vim.basic`, and Nix runs `.nvim-wrapped`.
        yield os.path.basename(process.exe()).strip(".").removesuffix("-wrapped").partition(".")[0]
