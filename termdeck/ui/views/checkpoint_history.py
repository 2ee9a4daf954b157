"""Read a workspace's checkpoints for a view, off the loop."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.opening import history_at
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.ui.client import Client
from termdeck.ui.views.diff import DiffFile

T = TypeVar("T")


async def read_history(client: Client, root: Path, work: Callable[[CheckpointHistory], T]) -> T:
    def opened() -> T:
        with history_at(client.deck.paths, settings, root) as history:
            return work(history)

    settings = client.deck.settings[CheckpointSettings]
    return await asyncio.to_thread(opened)


def diff_files(diff: Diff) -> list[DiffFile]:
    return [
        DiffFile(each.path, partial(diff.patch, each), each.status, each.added, each.removed)
        for each in diff.changes
    ]
