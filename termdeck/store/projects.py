"""Stored projects and worktrees."""

from collections.abc import Mapping
from dataclasses import asdict

import peewee

from termdeck.core.project import Project, WorktreeRecord
from termdeck.store.database import Database, explained, writing
from termdeck.store.fields import JsonField

_LISTS = ("workspaces", "roots", "remotes")


class ProjectRow(peewee.Model):
    id = peewee.TextField(primary_key=True)
    name = peewee.TextField()
    folder = JsonField()
    created_at = peewee.FloatField()
    workspaces = JsonField()
    roots = JsonField()
    remotes = JsonField()
    tip = peewee.TextField()
    settings = JsonField()

    class Meta:
        table_name = "project"


class WorktreeRow(peewee.Model):
    path = JsonField(primary_key=True)
    branch = JsonField()
    base = JsonField()

    class Meta:
        table_name = "worktree"


def load_projects(database: Database) -> list[Project]:
    """Oldest first."""
    with explained(database):
        rows = list(ProjectRow.select().order_by(ProjectRow.created_at).dicts().execute(database))
    return [Project(**row | {name: tuple(row[name]) for name in _LISTS}) for row in rows]


def workspaces_with(database: Database, workspace: str) -> tuple[str, ...]:
    """All the workspaces of the project that has `workspace`, which need not exist any more."""
    owners = (one for one in load_projects(database) if workspace in one.workspaces)
    return next((one.workspaces for one in owners), (workspace,))


def save_fingerprints(database: Database, project: Project) -> None:
    """Add the project, or else update all but its name and settings."""
    fields = asdict(project)
    prints = {name: fields[name] for name in ("folder", "tip", *_LISTS)}
    with writing(database):
        query = ProjectRow.insert(fields)
        query.on_conflict(conflict_target=[ProjectRow.id], update=prints).execute(database)


def rename_project(database: Database, id: str, name: str) -> None:
    with writing(database):
        ProjectRow.update(name=name).where(ProjectRow.id == id).execute(database)


def change_settings(database: Database, id: str, changes: Mapping[str, object]) -> None:
    """A value of None removes its setting."""
    with writing(database):
        (row,) = ProjectRow.select().where(ProjectRow.id == id).execute(database)
        kept = {key: one for key, one in {**row.settings, **changes}.items() if one is not None}
        ProjectRow.update(settings=kept).where(ProjectRow.id == id).execute(database)


def save_worktree(database: Database, record: WorktreeRecord) -> None:
    with writing(database):
        WorktreeRow.insert(asdict(record)).on_conflict_replace().execute(database)


def forget_worktree(database: Database, path: str) -> None:
    with writing(database):
        WorktreeRow.delete().where(WorktreeRow.path == path).execute(database)


def load_worktrees(database: Database) -> dict[str, WorktreeRecord]:
    """The worktrees that termdeck made, by path."""
    with explained(database):
        rows = WorktreeRow.select().dicts().execute(database)
        return {row["path"]: WorktreeRecord(**row) for row in rows}
