"""How much is copied, shown and kept."""

from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.dataclass import dataclass

MEBIBYTE = 1024 * 1024


@dataclass(frozen=True)
class CheckpointLimits:
    file_bytes: int = 20 * MEBIBYTE
    """A larger file is left out of checkpoints, and left alone by a revert."""
    files: int = 200_000
    """A workspace with more files than this, not counting ignored ones, is skipped."""
    total_bytes: int = 2048 * MEBIBYTE
    """A workspace whose covered files add up to more is skipped."""
    keep_days: float = 30
    """Pruning removes older checkpoints, except named ones. 0 keeps any age."""
    keep_count: int = 1000
    """Pruning keeps this many of the newest checkpoints, beside the named ones."""
    store_bytes: int = 5120 * MEBIBYTE
    """When all workspaces' copies add up to more, the oldest go, except named ones."""

    @classmethod
    def of(cls, settings: CheckpointSettings) -> "CheckpointLimits":
        return cls(
            int(settings.file_megabytes * MEBIBYTE),
            settings.files,
            int(settings.total_megabytes * MEBIBYTE),
            settings.keep_days,
            settings.keep_count,
            int(settings.store_megabytes * MEBIBYTE),
        )


def size_text(size: int) -> str:
    return f"{size / MEBIBYTE:,.0f} MiB" if size >= MEBIBYTE else f"{size:,} bytes"
