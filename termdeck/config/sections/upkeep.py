from dataclasses import dataclass
from typing import ClassVar

from termdeck.config.schema import setting


@dataclass(frozen=True)
class UpkeepSettings:
    """What the server's daily backup and tidying keep."""

    TABLE: ClassVar = "upkeep"

    backups: int = setting(7, "How many daily backups of the database to keep.", least=1)
    signals: int = setting(10_000, "How many signals to keep, besides those that wait.", least=1)
    output_days: int = setting(
        90, "Days to keep a closed session's raw output. Its transcript stays.", least=1
    )
    output_megabytes: int = setting(
        2048, "Raw output kept of all closed sessions together; the oldest goes first.", least=1
    )


SECTION = UpkeepSettings
