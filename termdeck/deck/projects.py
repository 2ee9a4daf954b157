"""Which project each session belongs to. git is asked in the background."""

import asyncio
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from termdeck.config.project import ProjectSettings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project, project_holding
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session_events import Started
from termdeck.deck.tabs import Viewpoint
from termdeck.store.database import Database

T = TypeVar("T")

_SETTLE_SECONDS = 0.25
"""A program's start, and a burst of new sessions, come first."""


class Projects:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.known: dict[str, Project] = {}
        """By id, oldest first."""
        self.remote: dict[str, Project] = {}
        """Those in which other machines have sessions. They have no folder here."""
        self._waiting: dict[str, SessionRecord] = {}
        self._registering: asyncio.Task[None] | None = None
        deck.tabs.project_of = self._of_pane
        deck.events.listen(Started, self._started)
        deck.events.spawn(self._load())  # The tabs are called after them.

    def _of_pane(self, pane: str) -> str:
        sessions = self._deck.sessions
        record = (
            sessions.remote[pane].record if pane in sessions.remote else sessions.records.get(pane)
        )
        return record.project if record else ""

    def anywhere(self, id: str) -> Project | None:
        return self.known.get(id) or self.remote.get(id)

    def shown(self, viewpoint: Viewpoint) -> Project | None:
        """None while it shows all projects."""
        return self.anywhere(self._deck.tabs.project(viewpoint))

    def in_use(self) -> list[Project]:
        """Those that have a pane, oldest first, and then those of other machines."""
        used = {session.record.project for session in self._deck.sessions}
        return [*(one for one in self.known.values() if one.id in used), *self.remote.values()]

    def shows(self, viewpoint: Viewpoint, folder: str) -> bool:
        """Whether what happened in `folder` belongs on that client's screen."""
        project = self.shown(viewpoint)
        return project is None or project_holding(self.known.values(), folder) is project

    def _started(self, event: Started) -> None:
        if not event.session.record.project:
            self.notice(event.session.record)

    def notice(self, record: SessionRecord) -> None:
        """Give it the likeliest project now, and the right one soon."""
        if not record.project and (likely := project_holding(self.known.values(), record.cwd)):
            record.project = likely.id
        self._waiting[record.id] = record
        self._register_soon()

    async def meet(self, folder: str) -> None:
        """Find the projects of the folder and of every pane now, to place a new pane."""
        unsure = [one.record for one in self._deck.sessions if not one.record.project]
        if unsure or not any(folder in one.workspaces for one in self.known.values()):
            await self._identify(unsure, folder)

    def _register_soon(self) -> None:
        if self._registering is None or self._registering.done():
            self._registering = self._deck.events.spawn(self._register())

    async def settled(self) -> None:
        """Wait until every session so far has its project, and `known` is as stored."""
        if self._registering:
            await asyncio.wait([self._registering])
        await self._load()

    async def knowing(self, record: SessionRecord) -> None:
        """Wait for its project. A record has the id of a new one before `known` has that."""
        if record.project not in self.known:
            await self.settled()

    async def refresh(self) -> None:
        """Take in what another process has stored, such as a clone made a project of its own."""
        await self.settled()
        for session in self._deck.sessions:
            before = self.known.get(session.record.project)
            now = project_holding(self.known.values(), session.record.cwd)
            if (
                before
                and now
                and not session.is_shell
                and not project_holding([before], session.record.cwd)
            ):
                session.record.project = now.id
                self._deck.sessions.save(session.record)

    async def _register(self) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        while True:
            records, self._waiting = list(self._waiting.values()), {}
            await self._identify(records)
            if not self._waiting:
                return

    async def _identify(self, records: list[SessionRecord], *also: str) -> None:
        folders = [record.with_typed_agent().cwd for record in records]
        found = await self.blocking(lambda database: _registered(database, [*folders, *also]))
        for record, folder in zip(records, folders, strict=True):
            if found.get(folder, record.project) != record.project:
                record.project = found[folder]
                self._deck.sessions.save(record)
                self._deck.tabs.changed()
        await self._load()

    async def _load(self) -> None:
        from termdeck.store.projects import load_projects

        known = {one.id: one for one in await self._deck.store.run(load_projects)}
        if known != self.known:
            self.known = known
            self._deck.events.emit(Changed())

    async def blocking(self, work: Callable[[Database], T]) -> T:
        """With a connection of its own, since git must not hold up the store's thread."""

        def connected() -> T:
            with self._deck.store.connections.lend() as database:
                return work(database)

        return await asyncio.to_thread(connected)

    async def settings_at(
        self, folder: str, settings: Settings, env: Mapping[str, str]
    ) -> ProjectSettings:
        from termdeck.config.projects import project_settings

        return await asyncio.to_thread(
            project_settings, settings, await self.of_folder(folder), env
        )

    async def of_folder(self, folder: str) -> Project:
        """The project that holds `folder`. It is registered if it is new."""
        from termdeck.workspace.projects.registry import register_project

        project = await self.blocking(lambda database: register_project(database, Path(folder)))
        if self.known.get(project.id) != project:
            self.known[project.id] = project
            self._deck.events.emit(Changed())
        return project


def _registered(database: Database, folders: list[str]) -> dict[str, str]:
    from termdeck.workspace.projects.registry import register_project

    found = {}
    for folder in filter(os.path.isdir, dict.fromkeys(folders)):
        with suppress(TermdeckError):  # A session works without a project.
            found[folder] = register_project(database, Path(folder)).id
    return found
