from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class WatchSettings:
    """How agents are watched."""

    TABLE: ClassVar = "watch"

    stall_minutes: float = setting(
        10.0,
        "A working agent that shows nothing new for this long is reported as stalled. 0"
        " turns that off.",
        least=0,
    )


SECTION = WatchSettings
