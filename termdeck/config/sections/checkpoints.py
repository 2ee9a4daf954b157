from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class CheckpointSettings:
    """When checkpoints are taken, and how much they copy and keep."""

    TABLE: ClassVar = "checkpoints"

    automatic: bool = setting(True, "Take a checkpoint before and after each turn of an agent.")
    auto_checkpoint_before_destructive: bool = setting(
        True, "Have ralph also take a checkpoint before it overwrites or deletes a file."
    )
    file_megabytes: float = setting(
        20.0,
        "The size of the largest file that a checkpoint copies. A revert leaves larger "
        "files alone.",
        least=0,
        most=1e6,
    )
    files: int = setting(
        200_000,
        "A workspace with more files than this gets no checkpoints. Ignored files do not count.",
        least=1,
    )
    total_megabytes: float = setting(
        2048.0,
        "A workspace whose files add up to more than this gets no checkpoints.",
        least=0,
        most=1e9,
    )
    store_megabytes: float = setting(
        5120.0,
        "The disk space for the checkpoints of all workspaces. Past it, the oldest are "
        "removed, except named ones.",
        least=0,
        most=1e9,
    )
    keep_days: float = setting(
        30.0,
        "Checkpoints older than this are removed, except named ones. 0 sets no limit.",
        least=0,
    )
    keep_count: int = setting(
        1000, "How many checkpoints a workspace keeps, not counting named ones.", least=1
    )


SECTION = CheckpointSettings
