"""One call of an agent's hook: what it asks, and what it prints for the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from termdeck.agents.logs.fields import Json
from termdeck.agents.request import Request
from termdeck.core.answer import Answer


@dataclass(frozen=True)
class HookCall:
    requests: Sequence[Request]
    """One approval, or questions that are answered together."""
    output: Callable[[Sequence[Answer]], Json]
    """It takes the answers so far, and raises UsageError if the last does not fit."""
    in_pane: bool
    """The agent shows its own dialog while the hook runs, and takes whichever answer is first."""
    id: str = ""
    """The agent's own id for the call, if it gives one."""
