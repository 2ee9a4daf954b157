from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class PromptSettings:
    """When a queued prompt may go to its agent."""

    TABLE: ClassVar = "prompts"

    settle_seconds: float = setting(
        0.5, "How long after a key, or a change of state, a prompt waits for the screen.", least=0
    )
    typing_seconds: float = setting(
        3.0, "How long after your last key a prompt may set your draft aside.", least=0
    )
    still_seconds: float = setting(
        2.0, "How long the screen must be still, for an agent whose state is not known.", least=0
    )


SECTION = PromptSettings
