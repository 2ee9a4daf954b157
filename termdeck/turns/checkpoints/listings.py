"""The newest checkpoints of the workspaces on screen, kept in memory for drawing."""

import asyncio
import time
from pathlib import Path

from termdeck.core.checkpoint import Checkpoint, CheckpointKind
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.turn_events import TurnEnded
from termdeck.store.database import Database

_NEWEST = 60
_FRESH_SECONDS = 30
"""A listing is read again after this, since another process may add checkpoints."""


@dataclass(frozen=True)
class CheckpointsChanged:
    """Some workspace has gained or lost one, or has been skipped."""

    root: Path | None = None
    """The workspace, if it is known."""


@dataclass(frozen=True)
class CheckpointListing:
    root: Path | None = None
    checkpoints: tuple[Checkpoint, ...] = ()
    """Newest first. A turn is listed once, by its end."""
    problem: str = ""
    """Why none are taken."""
    undone: frozenset[int] = frozenset()


def read_listing(database: Database, root: Path, limit: int | None = None) -> CheckpointListing:
    from termdeck.checkpoints.taken_back import taken_back
    from termdeck.store.checkpoints import CheckpointRecords

    records = CheckpointRecords(database, root)
    found, skip = records.checkpoints(limit), records.skip()
    starts = {each.base for each in found if each.kind is CheckpointKind.AFTER_TURN}
    listed = tuple(each for each in found if each.number not in starts)
    undone = taken_back(found).intersection(each.number for each in listed if each.can_be_undone)
    return CheckpointListing(root, listed, skip.reason if skip else "", frozenset(undone))


class Listings:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._listings: dict[str, CheckpointListing] = {}
        self._asked_at: dict[str, float] = {}
        self._reading = asyncio.Lock()
        deck.events.listen(CheckpointsChanged, self._expire)
        deck.events.listen(TurnEnded, self._turn_ended)

    def of(self, folder: str) -> CheckpointListing:
        """What is known now. If that is stale, it is read again and the screen redrawn."""
        now = time.monotonic()
        if folder not in self._asked_at or now - self._asked_at[folder] > _FRESH_SECONDS:
            self._asked_at[folder] = now
            self._deck.events.spawn(self._read(folder))
        return self._listings.get(folder, CheckpointListing())

    def _turn_ended(self, ended: TurnEnded) -> None:
        if ended.session.profile.own_checkpoints:
            self._expire(ended)

    def _expire(self, _: object) -> None:
        self._asked_at.clear()
        self._deck.events.emit(Changed(sessions=()))

    async def _read(self, folder: str) -> None:
        async with self._reading:
            try:
                root = await asyncio.to_thread(self._root, folder)
                listing = await self._deck.store.run(read_listing, root, _NEWEST) if root else None
            except TermdeckError as error:
                listing = CheckpointListing(problem=str(error))
            if listing and listing != self._listings.get(folder):
                self._listings[folder] = listing
                self._deck.events.emit(Changed(sessions=()))

    def _root(self, folder: str) -> Path | None:
        if not self._deck.paths.checkpoints.exists():
            return None
        from termdeck.workspace.root import workspace_root

        return workspace_root(Path(folder))
