"""Which layout is meant in a folder, where it comes up, and whether it may run there."""

import asyncio
import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.layouts.finding import LayoutFile, find_layout
from termdeck.layouts.memory import LayoutMemory
from termdeck.workspace.repository.standing import whereabouts
from termdeck.workspace.root import workspace_root


@dataclass(frozen=True)
class ChosenLayout:
    file: LayoutFile
    root: Path
    """The folder that its panes' folders start from."""
    worktree: str
    """The name of the linked worktree that `root` is the top of, if it is that."""
    project: str
    """The id of the project whose repository it came with; empty for the user's own."""
    accepted: bool

    def check_accepted(self) -> None:
        if not self.accepted:
            name = shlex.quote(self.file.name)
            raise TermdeckError(
                f"the layout {name} came with the repository, and is not accepted as it now is; "
                f"`termdeck layout show {name}` prints it, and `layout accept {name}` lets it run"
            )


async def project_layout(deck: Deck, folder: str, env: Mapping[str, str]) -> str | None:
    """The name of the layout that the project has for this checkout."""
    own = await deck.part(Projects).settings_at(folder, await settings_for(deck, env), env)
    workspace = await asyncio.to_thread(workspace_root, Path(folder))
    linked = (await asyncio.to_thread(whereabouts, workspace)).worktree
    return (own.worktree_layout if linked else None) or own.layout


async def choose(
    deck: Deck, name: str | None, folder: str, env: Mapping[str, str], root: str | None = None
) -> ChosenLayout:
    """With no `name`, the project's own, in this checkout. `root` replaces the one in the file."""
    workspace = await asyncio.to_thread(workspace_root, Path(root or folder))
    if not name:
        name, root = await project_layout(deck, str(workspace), env), root or str(workspace)
    if not name:
        raise TermdeckError(
            "this project names no layout; give one, or set it with `termdeck init --layout NAME`"
        )
    file = await asyncio.to_thread(find_layout, deck.paths, workspace, name)
    top = Path(root) if root else workspace / os.path.expanduser(file.layout.root)
    project, accepted = "", True
    if file.from_repository:
        project = (await deck.part(Projects).of_folder(str(workspace))).id
        accepted = file.code in (await deck.part(LayoutMemory).read()).accepted.get(project, ())
    worktree = (await asyncio.to_thread(whereabouts, top)).worktree
    return ChosenLayout(file, top, worktree, project, accepted)
