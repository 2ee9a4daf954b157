from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class CheckpointSettings:
    """Snapshots of a workspace's files: when they are taken, and how much is copied and kept."""

    TABLE: ClassVar = "checkpoints"

    automatic: bool = setting(True, "Whether to take them before and after each turn of an agent.")
    auto_checkpoint_before_destructive: bool = setting(
        True, "Whether ralph also takes one before it overwrites or deletes."
    )
    file_megabytes: float = setting(
        20.0, "A larger file gets no copy, and a revert leaves it alone.", least=0, most=1e6
    )
    files: int = setting(
        200_000, "A workspace with more files, not counting ignored ones, is skipped.", least=1
    )
    total_megabytes: float = setting(
        2048.0, "A workspace whose files add up to more is skipped.", least=0, most=1e9
    )
    store_megabytes: float = setting(
        5120.0,
        "The cap on all workspaces' checkpoints together. The oldest go, except named ones.",
        least=0,
        most=1e9,
    )
    keep_days: float = setting(
        30.0, "Older checkpoints are pruned, except named ones; 0 keeps any age.", least=0
    )
    keep_count: int = setting(
        1000, "How many to keep in a workspace, beside the named ones.", least=1
    )


SECTION = CheckpointSettings
