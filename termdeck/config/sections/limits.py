from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class LimitSettings:
    """What happens when an agent meets a usage limit."""

    TABLE: ClassVar = "limits"

    go_on: bool = setting(False, "Whether a limited agent is told to go on when its limit resets.")
    retry_minutes: float = setting(
        5.0,
        "The first wait for a limit with no stated end. It doubles four times.",
        least=0.001,
    )
    fallback_agents: tuple[str, ...] = setting(
        (), "The agents that take over from a limited one, in order of preference."
    )
    brief_characters: int = setting(
        12_000, "The most that the brief of a handoff holds.", least=2000, most=30_000
    )


SECTION = LimitSettings
