"""What a container sees of this machine, each part at its own path. It blocks."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.session import Image
from termdeck.deck.containers.agent_logs import container_home, folder_in_home
from termdeck.deck.containers.filters import require_harmless_filters
from termdeck.deck.containers.repository import note_image, workspace_mounts
from termdeck.workspace.git import GitMissing
from termdeck.workspace.root import holds_home, workspace_root


def own_mounts(
    cwd: Path,
    shared: Mapping[Path, Path],
    paths: Paths,
    real_home: Path,
    settings: ContainerSettings,
    image: Image,
) -> list[str]:
    """`shared` has sources by target. The user's home holds keys, so another stands in for it."""
    if holds_home(cwd):
        raise TermdeckError(f"{cwd} holds your whole home; start the container in a project")
    root, home = cwd, private_folder(container_home(paths))
    with suppress(GitMissing):
        root = workspace_root(cwd)
        require_harmless_filters(root, settings)
    note_image(root, image)
    workspace = workspace_mounts(root, settings.commit_in_checkout)
    sources = {**{path: path for path in workspace}, **shared}
    for target in sources:
        if target.is_relative_to(real_home) and not any(up in sources for up in target.parents):
            # The engine would make it, and then root would own it.
            folder_in_home(paths, home / target.relative_to(real_home))
    sources = {real_home: home, **sources}
    for path in (*sources, *sources.values()):
        if ":" in str(path):
            raise TermdeckError(f"a container cannot mount {path}; use a path with no colon")
    return [
        f"{source}:{target}{'' if workspace.get(target, True) else ':ro'}"
        for target, source in sources.items()
    ]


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
