"""What a title calls a folder."""

from pathlib import Path

from termdeck.core.project import Project
from termdeck.deck.projects import Projects
from termdeck.ui.client import Client
from termdeck.ui.text.paths import abbreviated
from termdeck.workspace.files.names import shown


def project_name(client: Client, folder: Path) -> str:
    """The folder's own name, unless it is a workspace of a project."""
    project = _owner(client, folder)
    return shown(project.name if project else folder.name)


def workspace_title(client: Client, root: Path) -> str:
    """`~/shop`, or `shop · totals` for a worktree, whose path is long and says little."""
    project = _owner(client, root)
    if project and project.folder != str(root) and project.name != root.name:
        return shown(f"{project.name} · {root.name}")
    return shown(abbreviated(str(root), client.context.env))


def _owner(client: Client, folder: Path) -> Project | None:
    known = client.deck.part(Projects).known.values()
    return next((one for one in known if str(folder) in one.workspaces), None)
