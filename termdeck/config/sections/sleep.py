from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class SleepSettings:
    """When an idle agent's process is ended, to free its memory until it is needed."""

    TABLE: ClassVar = "sleep"

    after_minutes: float = setting(
        0.0, "How long an agent may be idle before it sleeps. 0 means never.", least=0
    )


SECTION = SleepSettings
