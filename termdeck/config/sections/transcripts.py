from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class TranscriptSettings:
    """What is kept for reading and searching."""

    TABLE: ClassVar = "transcripts"

    output_megabytes: int = setting(
        16, "Text kept of each plain program's output; the oldest goes first.", least=1, most=10_000
    )
    total_megabytes: int = setting(
        2048,
        "The size of all transcripts. Programs' oldest output makes room, never a conversation.",
        least=1,
    )
    outside: bool = setting(True, "Whether to index conversations that were never in termdeck.")


SECTION = TranscriptSettings
