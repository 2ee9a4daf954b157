"""The disk space that checkpoints take."""

import os
from contextlib import suppress
from pathlib import Path

from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.paths import Paths


def size_and_cap(paths: Paths, settings: CheckpointSettings) -> tuple[int, int]:
    """In bytes, for all workspaces together."""
    return folder_bytes(paths.checkpoints), CheckpointLimits.of(settings).store_bytes


def folder_bytes(folder: Path) -> int:
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(f"{place}/{name}").st_size
    return total
