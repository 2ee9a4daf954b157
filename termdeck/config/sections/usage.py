from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class UsageSettings:
    """When termdeck warns you about CPU and memory. Each value is a percentage of this
    machine's, and 0 turns that warning off."""

    TABLE: ClassVar = "usage"

    session_memory: float = setting(25.0, "One session's share of memory.", least=0, most=100)
    total_memory: float = setting(75.0, "All sessions' share of memory.", least=0, most=100)
    session_cpu: float = setting(
        75.0, "One session's share of all cores, over half a minute.", least=0, most=100
    )
    total_cpu: float = setting(
        90.0, "All sessions' share of all cores, over half a minute.", least=0, most=100
    )


SECTION = UsageSettings
