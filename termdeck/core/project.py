"""What is stored about a project, and about a worktree that termdeck made."""

from collections.abc import Iterable, Mapping
from dataclasses import field
from pathlib import Path
from typing import Any

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Project:
    id: str
    name: str
    folder: str
    """Its main checkout, where it was last seen."""
    created_at: float
    workspaces: tuple[str, ...] = ()
    """Every checkout and worktree that it has had, including those that are gone."""
    roots: tuple[str, ...] = ()
    """Its first commits."""
    remotes: tuple[str, ...] = ()
    tip: str = ""
    """The commit it was last seen at. It tells a moved checkout from a template's other copy."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Only the stored settings. `config.projects.project_settings` adds the files'."""


@dataclass(frozen=True)
class CheckoutPrints:
    """All that another machine is told of a folder, to find its own checkout of the project."""

    address: str = ""
    name: str = ""
    """Digests of the remote's address, and of the name of the checkout's folder."""
    roots: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """The starts of the latest commits' ids, newest first."""
    inside: str = "."
    """The way from the top of the checkout to the folder."""


@dataclass(frozen=True)
class WorktreeRecord:
    path: str
    branch: str
    base: str
    """The branch that it is merged into; empty if it began at a detached HEAD."""


def project_holding(projects: Iterable[Project], folder: str) -> Project | None:
    """The project with the nearest workspace at or above `folder`. It reads no file."""
    owners = {workspace: one for one in projects for workspace in one.workspaces}
    above = map(str, (Path(folder), *Path(folder).parents))
    return next((owners[up] for up in above if up in owners), None)
