from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class LimitSettings:
    """What happens when an agent meets a usage limit."""

    TABLE: ClassVar = "limits"

    go_on: bool = setting(False, "Tell an agent to continue when its usage limit resets.")
    retry_minutes: float = setting(
        5.0,
        "How long to wait if the agent does not say when its limit resets. The wait "
        "doubles with each try, up to 16 times this.",
        least=0.001,
    )
    fallback_agents: tuple[str, ...] = setting(
        (),
        "The agents that take the work over from one that meets a usage limit, in order"
        " of preference.",
    )
    brief_characters: int = setting(
        12_000, "The longest brief that a handoff gives the new agent.", least=2000, most=30_000
    )


SECTION = LimitSettings
