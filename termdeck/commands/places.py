"""The workspace that a `file` or `git` command means."""

from collections.abc import Iterable
from pathlib import Path

from termdeck.commands.context import Context
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.lookup import find_record
from termdeck.store.sessions import load_sessions
from termdeck.workspace.files.names import relative
from termdeck.workspace.projects.registry import main_database
from termdeck.workspace.root import workspace_root


@dataclass(frozen=True)
class ChosenWorkspace:
    root: Path
    folder: Path
    """What the command's paths are relative to."""

    def name(self, given: str) -> str:
        return relative(self.root, self.folder / given)

    def names(self, given: Iterable[str]) -> list[str]:
        return [self.name(one) for one in given]


def chosen_place(context: Context, session: str | None, workspace: str | None) -> ChosenWorkspace:
    """The workspace of `--session` or `--workspace`, or else the current one. It blocks."""
    if session and workspace:
        raise UsageError("give --session or --workspace, not both")
    folder = Path(context.cwd, workspace or "")
    if session is not None:
        with main_database(context.paths) as database:
            folder = Path(find_record(load_sessions(database), session).cwd)
    return ChosenWorkspace(workspace_root(folder), folder.resolve())
