"""What the new-agent dialog knows of each project: where it is, and what was chosen there last."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, field, replace
from pathlib import Path

from termdeck.config.projects import project_settings
from termdeck.config.sections.general import General
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.project import Project
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.store.database import Database
from termdeck.store.documents import load_document, save_document
from termdeck.store.projects import load_projects
from termdeck.workspace.projects.registry import find_project


@dataclass(frozen=True)
class Habits:
    """Only the dialog stores them, so that no script or agent changes what it offers."""

    agent: str = ""
    configured: str = ""
    """The default agent of the settings at that time. If the user changes that, it wins again."""
    worktree: bool = False
    models: Mapping[str, str] = field(default_factory=dict)
    permissions: Mapping[str, str] = field(default_factory=dict)
    """`models` and `permissions` are kept by agent, since each agent has its own."""


@dataclass(frozen=True)
class KnownProject:
    project: Project
    habits: Habits
    check: tuple[str, ...]


def _document(project: Project) -> str:
    return f"habits/{project.id}"


def _known(
    deck: Deck, env: Mapping[str, str], database: Database, project: Project
) -> KnownProject:
    settings = deck.settings
    configured, check = settings[General].default_agent, settings[PlanSettings].check
    with suppress(TermdeckError):  # The start says what is wrong with its settings.
        own = project_settings(settings, project, env)
        configured = own.default_agent or configured
        check = check if own.check is None else own.check
    habits = Habits(**load_document(database, _document(project)) or {})
    if configured and configured != habits.configured:
        habits = replace(habits, agent=configured)
    return KnownProject(project, replace(habits, configured=configured), check)


async def known_projects(deck: Deck, env: Mapping[str, str], folder: str) -> list[KnownProject]:
    """Those that still have their folder, the one used last first."""

    def read(database: Database) -> list[KnownProject]:
        projects = {one.id: one for one in load_projects(database)}
        if os.path.isdir(folder) and (here := find_project(database, Path(folder))):
            # It may be a clone or a worktree in which no session has run yet.
            projects[here.id] = replace(here, workspaces=(*here.workspaces, folder))
        present = (one for one in projects.values() if any(map(os.path.isdir, one.workspaces)))
        return [_known(deck, env, database, one) for one in present]

    await deck.store.flush()
    used = {record.project: record.created_at for record in deck.sessions.records.values()}
    found = await deck.part(Projects).blocking(read)
    return sorted(found, key=lambda one: -used.get(one.project.id, 0))


async def remember(
    deck: Deck,
    env: Mapping[str, str],
    folder: str,
    agent: str,
    model: str,
    permission: str,
    worktree: bool,
) -> None:
    projects = deck.part(Projects)
    project = await projects.of_folder(folder)
    old = (await projects.blocking(lambda database: _known(deck, env, database, project))).habits
    models, permissions = {**old.models, agent: model}, {**old.permissions, agent: permission}
    habits = Habits(agent, old.configured, worktree, models, permissions)
    await deck.store.run(save_document, _document(project), asdict(habits))
