from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class PromptSettings:
    """When a queued prompt is submitted to its agent."""

    TABLE: ClassVar = "prompts"

    settle_seconds: float = setting(
        0.5,
        "How long a prompt waits after a key or a change of state, so that the screen "
        "can catch up.",
        least=0,
    )
    typing_seconds: float = setting(
        3.0,
        "How long you must have stopped typing before termdeck puts your draft aside to"
        " submit a prompt.",
        least=0,
    )
    still_seconds: float = setting(
        2.0,
        "If an agent's state is unknown, how long its screen must be unchanged before "
        "it gets a prompt.",
        least=0,
    )


SECTION = PromptSettings
