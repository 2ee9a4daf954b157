"""Give each worktree ten ports of its own, so that two dev servers never collide."""

import asyncio
import errno
import os
import socket
import zlib
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.store.documents import load_document, save_document

BLOCK_VARIABLE = "TERMDECK_PORT"
BLOCK_SIZE = 10
# Below the ports that Linux and macOS hand to outgoing connections.
_FIRST_PORTS = range(20_000, 30_000, BLOCK_SIZE)
_DOCUMENT = "ports"
_LOOPBACKS = ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1"))


class PortBlocks:
    """A block is stored under git's own folder for the worktree.

    That folder stays when the worktree is moved, and goes when it is removed, whoever does that.
    """

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._blocks: dict[str, int] | None = None
        self._choosing = asyncio.Lock()

    async def given_to(self, env: Mapping[str, str], folder: str) -> dict[str, str]:
        """`env` for a program in `folder`. A block that the caller had is not passed on."""
        given = {name: value for name, value in env.items() if name != BLOCK_VARIABLE}
        if worktree := await asyncio.to_thread(_worktree_holding, folder):
            try:
                given[BLOCK_VARIABLE] = str(await self._first_port(worktree))
            except TermdeckError as error:  # Most programs need no port, so it starts anyway.
                self._deck.events.report(error)
        return given

    async def _first_port(self, worktree: str) -> int:
        async with self._choosing:
            if self._blocks is None:
                self._blocks = await self._deck.store.run(load_document, _DOCUMENT) or {}
            if worktree not in self._blocks:
                self._blocks = await asyncio.to_thread(with_block_for, worktree, self._blocks)
                self._deck.store.later(save_document, _DOCUMENT, self._blocks)
            return self._blocks[worktree]


def with_block_for(
    worktree: str, blocks: Mapping[str, int], first_ports: range = _FIRST_PORTS
) -> dict[str, int]:
    """Add a free block, and release those whose worktrees are gone. It blocks."""
    kept = {owner: first for owner, first in blocks.items() if os.path.isdir(owner)}
    taken = set(kept.values())
    # Each worktree looks from a place of its own, since other users' decks choose from these too.
    start = zlib.crc32(os.fsencode(worktree)) % len(first_ports)
    for first in (*first_ports[start:], *first_ports[:start]):
        if first not in taken and not any(map(_is_in_use, range(first, first + BLOCK_SIZE))):
            return kept | {worktree: first}
    raise TermdeckError(
        f"no {BLOCK_SIZE} ports in a row are free from {first_ports.start} to "
        f"{first_ports.stop - 1}, so {BLOCK_VARIABLE} is not set; remove some worktrees"
    )


def _is_in_use(port: int) -> bool:
    """Trying the loopback is enough, since a server on all addresses holds the port there too."""
    for family, address in _LOOPBACKS:
        try:
            with socket.socket(family) as probe:
                probe.bind((address, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:  # Any other says that there is no IPv6 here.
                return True
    return False


def _worktree_holding(folder: str) -> str:
    """git's folder for the linked worktree that `folder` is in, or ""."""
    from termdeck.workspace.repository.status import git_folder, is_linked

    inside = Path(os.path.realpath(folder))
    top = next(filter(is_linked, (inside, *inside.parents)), None)
    return os.path.realpath(git_folder(top)) if top else ""
