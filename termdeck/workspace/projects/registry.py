"""Find or register the project of a folder. Every call blocks."""

import os
import secrets
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.files import holding_lock
from termdeck.core.paths import Paths
from termdeck.core.project import Project
from termdeck.core.text import nearest, numbered_names, one_line
from termdeck.store.database import Database, open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.projects import load_projects, save_fingerprints
from termdeck.workspace.projects.fingerprints import (
    Fingerprints,
    fingerprints_of,
    has_any,
    remote_of,
)

NAME_LIMIT = 60


def main_database(paths: Paths) -> AbstractContextManager[Database]:
    """A connection of the caller's own, which is closed afterwards."""
    return closing(open_database(paths.database, MIGRATIONS))


def find_project(database: Database, folder: Path) -> Project | None:
    """The project that `folder` is in, if that is registered. Nothing is stored."""
    prints = fingerprints_of(folder)
    found = _recognised(load_projects(database), prints)
    return found and _updated(found, prints)


def register_project(database: Database, folder: Path, split: bool = False) -> Project:
    """The project that `folder` is in, made if need be. With `split`, a clone gets its own."""
    prints = fingerprints_of(folder)
    # A lock of its own: recognising runs git, and the database must not be locked that long.
    with holding_lock(f"{database.database}.projects.lock"):
        projects = load_projects(database)
        known = _recognised(projects, prints)
        if known is None or (split and _updated(known, prints).folder != prints.checkout):
            known = _new(projects, prints)
        project = _updated(known, prints)
        for other in projects:
            rest = tuple(
                w for w in other.workspaces if w not in (prints.checkout, prints.workspace)
            )
            if other.id != project.id and rest != other.workspaces:
                save_fingerprints(database, replace(other, workspaces=rest))
        if project not in projects:
            save_fingerprints(database, project)
    return project


def folders_of(database: Database, folder: Path) -> tuple[str, ...]:
    """Every workspace of the project that `folder` is in, or else its own."""
    projects, real = load_projects(database), os.path.realpath(folder)
    # At the top of a known workspace, git need not be asked.
    if found := next((one for one in projects if real in one.workspaces), None):
        return found.workspaces
    prints = fingerprints_of(folder)
    found = _recognised(projects, prints)
    return _updated(found, prints).workspaces if found else (prints.checkout, prints.workspace)


def in_main_checkout(database: Database, folder: str) -> str:
    """The place in its project's main checkout that `folder` stands for."""
    if not os.path.isdir(folder):
        return folder
    prints = fingerprints_of(Path(folder))
    found = _recognised(load_projects(database), prints)
    main = _updated(found, prints).folder if found else prints.checkout
    return str(main / Path(folder).resolve().relative_to(prints.workspace))


def project_named(projects: Sequence[Project], word: str) -> Project:
    """Find a project by id, then name, then the start of an id."""
    for matches in (
        [one for one in projects if word in (one.id, one.name)],
        [one for one in projects if word.lower() == one.name.lower()],
        [one for one in projects if word and one.id.startswith(word)],
    ):
        if len(matches) == 1:
            return matches[0]
    closest = nearest(word, (one.name for one in projects))
    cure = f"did you mean `{closest}`? " if closest else ""
    raise TermdeckError(f"no project `{one_line(word)}`; {cure}`termdeck project list` lists them")


def _recognised(projects: Sequence[Project], prints: Fingerprints) -> Project | None:
    tests = (_is_at, _has_moved, _is_clone)
    return next((one for test in tests for one in projects if test(one, prints)), None)


def _is_at(project: Project, prints: Fingerprints) -> bool:
    if prints.checkout not in project.workspaces:
        return False
    if prints.remote in project.remotes:
        return True
    if prints.remote and prints.checkout != project.folder and _is_in_place(project):
        return _is_clone(project, prints)  # A template's copy that has got a remote of its own.
    # Unless the folder now holds another code base. A rewritten history keeps its old commits.
    return not (project.roots and prints.roots) or has_any(prints.checkout, project.roots)


def _has_moved(project: Project, prints: Fingerprints) -> bool:
    if _is_in_place(project):
        return False
    if prints.remote and project.remotes:
        return prints.remote == project.remotes[-1]
    shared = not set(project.roots).isdisjoint(prints.roots)
    return (shared or not prints.roots) and has_any(prints.checkout, filter(None, [project.tip]))


def _is_clone(project: Project, prints: Fingerprints) -> bool:
    """A shared first commit is not enough, since all copies of a template share that too."""
    if not prints.remote or not _is_in_place(project):
        return False
    related = prints.remote in project.remotes or not set(project.roots).isdisjoint(prints.roots)
    return prints.remote == project.folder or (
        related and prints.remote == remote_of(Path(project.folder))
    )


def _is_in_place(project: Project) -> bool:
    return project.folder in project.workspaces and os.path.isdir(project.folder)


def _updated(project: Project, prints: Fingerprints) -> Project:
    folder = project.folder if _is_in_place(project) or prints.is_stranded else prints.checkout
    remotes = project.remotes
    if prints.remote and folder == prints.checkout:
        remotes = (*(one for one in remotes if one != prints.remote), prints.remote)
    main_tip = prints.tip if folder == prints.workspace else ""
    return replace(
        project,
        folder=folder,
        workspaces=tuple(dict.fromkeys([*project.workspaces, prints.checkout, prints.workspace])),
        roots=tuple(dict.fromkeys([*project.roots, *prints.roots])),
        remotes=remotes,
        tip=main_tip or project.tip or prints.tip,
    )


def _new(projects: Sequence[Project], prints: Fingerprints) -> Project:
    stem = one_line(os.path.basename(prints.checkout), NAME_LIMIT) or "root"
    taken = {one.name.lower() for one in projects}
    name = next(name for name in numbered_names(stem) if name.lower() not in taken)
    return Project(secrets.token_hex(4), name, prints.checkout, time.time())
