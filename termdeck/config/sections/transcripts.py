from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class TranscriptSettings:
    """What is kept for reading and searching."""

    TABLE: ClassVar = "transcripts"

    output_megabytes: int = setting(
        16,
        "How much output is kept in the transcript of a program that is no agent. The "
        "oldest is removed first.",
        least=1,
        most=10_000,
    )
    total_megabytes: int = setting(
        2048,
        "The disk space for all transcripts. Past it, programs' oldest output is "
        "removed. Conversations are never removed.",
        least=1,
    )
    outside: bool = setting(True, "Also index the conversations that agents had outside termdeck.")


SECTION = TranscriptSettings
