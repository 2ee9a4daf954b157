from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class UpkeepSettings:
    """What the server's daily backup and tidying keep."""

    TABLE: ClassVar = "upkeep"

    backups: int = setting(7, "How many daily backups of the database to keep.", least=1)
    signals: int = setting(
        10_000, "How many signals to keep, not counting requests that still wait.", least=1
    )
    output_days: int = setting(
        90,
        "How many days a closed session's raw output is kept. 0 sets no limit. Its "
        "transcript is kept in any case.",
        least=0,
    )
    output_megabytes: int = setting(
        2048,
        "The disk space for the raw output of all closed sessions. The oldest is removed first.",
        least=1,
    )
    trash_days: int = setting(
        30, "How many days a file stays in the trash. 0 sets no limit.", least=0
    )


SECTION = UpkeepSettings
