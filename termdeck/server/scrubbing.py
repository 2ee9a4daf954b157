"""Take the secrets out of what is stored already: once, and again when more are named.

It runs after the server has read the database, so that sessions and runs that an older termdeck
stored whole go on with their real commands.
"""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from functools import cache, partial

from termdeck.config.secrets import is_secret
from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.files import sqlite_uri
from termdeck.core.paths import Paths
from termdeck.core.secrets import masked
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.environment import Environments
from termdeck.deck.recovery import Recovered
from termdeck.plans.drafting.draft_files import DraftFiles
from termdeck.plans.masked_files import mask_hand_offs, mask_records
from termdeck.plans.runs import Runs
from termdeck.store.backups import backups_of
from termdeck.store.database import Database, DiskFull, StoreError
from termdeck.store.documents import load_document, save_document
from termdeck.store.scrubbing import Storable, scrub

_DOCUMENT = "scrubbed"
"""Holds the `restore.secret_variables` of the last time."""


class Scrubbing:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._one_at_a_time = asyncio.Lock()
        for kind in (Recovered, Reloaded):
            deck.events.listen(kind, lambda _: deck.events.spawn(self._scrub_if_due()))

    async def _scrub_if_due(self) -> None:
        with suppress(DiskFull):  # The next start tries again.
            async with self._one_at_a_time:
                settings = self._deck.settings[RestoreSettings]
                done = await self._deck.store.run(load_document, _DOCUMENT)
                if done != list(settings.secret_variables):
                    await self._scrub(settings, first=done is None)
                    await self._deck.store.run(save_document, _DOCUMENT, settings.secret_variables)

    async def _scrub(self, settings: RestoreSettings, first: bool) -> None:
        deck, secret = self._deck, cache(partial(is_secret, settings=settings))

        def storable(env: Mapping[str, str]) -> dict[str, str]:
            return {name: value for name, value in env.items() if not secret(name, value)}

        for record in deck.sessions.records.values() if settings.secret_variables else ():
            deck.part(Environments).withhold(record)
        await deck.store.run(scrub, storable)
        await asyncio.to_thread(_scrub_copies, deck.paths, storable)
        if first:
            busy = {run.id for run in deck.part(Runs).all() if run.active}
            await asyncio.to_thread(_scrub_files, deck.paths, busy)


def _scrub_copies(paths: Paths, storable: Storable) -> None:
    """The backups, and the databases that a restore has set aside."""
    replaced = paths.data.glob(f"{paths.database.name}.replaced-*[0-9]")
    for path in [*(backup.path for backup in backups_of(paths.database)), *replaced]:
        with closing(Database(sqlite_uri(path, "rw"), uri=True)) as copy:
            try:
                scrub(copy, storable)
            except DiskFull:
                raise
            except StoreError:
                continue  # It is damaged, or has just been rotated out.


def _scrub_files(paths: Paths, busy: Collection[str]) -> None:
    for folder in (paths.data / "runs").glob("*"):
        mask_records(folder)
        if folder.name not in busy:
            mask_hand_offs(folder)
    drafts = DraftFiles(paths)
    for draft in drafts.listed():
        # A new draft is masked already, and the server may be writing it at this moment.
        if (command := draft.authors.agent_command) and masked(command) != command:
            drafts.save(draft)
