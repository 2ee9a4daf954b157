"""Read a workspace's checkpoints for a view, off the loop."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.opening import history_at
from termdeck.checkpoints.patch import patch
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.ui.client import Client
from termdeck.ui.views.diff_file import DiffFile
from termdeck.workspace.files.names import shown

T = TypeVar("T")


async def read_history(client: Client, root: Path, work: Callable[[CheckpointHistory], T]) -> T:
    def opened() -> T:
        with history_at(client.deck.paths, settings, root) as history:
            return work(history)

    settings = client.deck.settings[CheckpointSettings]
    return await asyncio.to_thread(opened)


def diff_files(diff: Diff) -> list[DiffFile]:
    """A file that has gone, and a new one with the same content, are one rename."""
    moved = [each for each in diff.changes if each.added or each.removed]
    gone = {each.old: each.path for each in moved if each.status == "deleted"}
    sources = {
        each.path: gone.pop(each.new)
        for each in moved
        if each.status == "created" and each.new in gone
    }
    renamed, files = set(sources.values()), []
    for each in diff.changes:
        if source := sources.get(each.path):
            told = partial(str, f"Renamed from {shown(source)}\n")
            files.append(DiffFile(each.path, told, "renamed", source=source, stamp=each))
        elif each.path not in renamed:
            whole = partial(patch, diff.objects, each, most_lines=None)
            files.append(
                DiffFile(each.path, whole, each.status, each.added, each.removed, stamp=each)
            )
    return files
