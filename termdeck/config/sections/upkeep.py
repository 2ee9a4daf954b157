from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class UpkeepSettings:
    """What the server's daily backup and tidying keep."""

    TABLE: ClassVar = "upkeep"

    backups: int = setting(7, "How many daily backups of the database to keep.", least=1)
    signals: int = setting(10_000, "How many signals to keep, besides those that wait.", least=1)
    output_days: int = setting(
        90,
        "Days to keep a closed session's raw output; 0 sets no limit. Its transcript stays.",
        least=0,
    )
    output_megabytes: int = setting(
        2048, "Raw output kept of all closed sessions together; the oldest goes first.", least=1
    )
    trash_days: int = setting(30, "Days to keep what is in the trash; 0 sets no limit.", least=0)


SECTION = UpkeepSettings
