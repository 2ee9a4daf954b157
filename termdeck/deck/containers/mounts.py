"""What a container sees of this machine, each part at its own path. It blocks."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.logs.formats import LOG_FORMATS
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder
from termdeck.workspace.git import Git, GitError, GitMissing
from termdeck.workspace.root import holds_home, workspace_root


def own_mounts(
    cwd: str, shared: Iterable[Path], log_format: str, home: Path, env: Mapping[str, str]
) -> list[str]:
    """`home` stands in for the user's, which holds keys that the program has no need of."""
    real_home = Path(env["HOME"])
    sources = {folder: folder for folder in (*_workspace(Path(cwd)), *shared)}
    format = LOG_FORMATS.get(log_format)
    if format and (logs := format.folder(cwd, env)):
        sources[format.folder(cwd, {"HOME": env["HOME"]}) or logs] = private_folder(logs)
    for target in sources:
        if target.is_relative_to(real_home):
            # The engine would make it, and then root would own it.
            private_folder(home / target.relative_to(real_home))
    sources = {real_home: private_folder(home), **sources}
    for path in (*sources, *sources.values()):
        if ":" in str(path):
            raise TermdeckError(f"a container cannot mount {path}; use a path with no colon")
    return [f"{source}:{target}" for target, source in sources.items()]


def extra_mounts(written: Iterable[str], cwd: str, home: str) -> list[str]:
    mounts = []
    for mount in written:
        source, _, rest = mount.partition(":")
        if not (source and rest):
            raise TermdeckError(f"the volume `{mount}` needs the form SOURCE:TARGET[:ro]")
        source, rest = (
            home + part[1:] if part[:2] in ("~", "~/") else part for part in (source, rest)
        )
        if "/" in source or source.startswith("."):
            source = os.path.normpath(os.path.join(cwd, source))
            if not os.path.exists(source):
                raise TermdeckError(f"the volume {source} does not exist; create it, or drop it")
        mounts.append(f"{source}:{rest}")
    return mounts


def _workspace(cwd: Path) -> list[Path]:
    """A worktree's history is in the git folder of its main checkout."""
    if holds_home(cwd):
        raise TermdeckError(f"{cwd} holds your whole home; start the container in a project")
    folders = [cwd]
    with suppress(GitError, GitMissing):
        folders = [root := workspace_root(cwd)]
        if os.path.lexists(root / ".git"):
            shared = (root / Git(root).line("rev-parse", "--git-common-dir")).resolve()
            folders += [] if shared.is_relative_to(root) else [shared]
    return folders
