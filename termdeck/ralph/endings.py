"""The ways in which work on a prompt ends, and their exit statuses."""

from dataclasses import dataclass
from enum import StrEnum

from termdeck.core.errors import TermdeckError


class PromptOutcome(StrEnum):
    DONE = "done"
    ANSWERED = "answered"
    """The model only spoke, to a user who is there to answer."""
    FAILED = "failed"
    GUARDRAIL = "guardrail"
    EXHAUSTED = "exhausted"
    INTERRUPTED = "interrupted"


_EXIT_CODES = {
    PromptOutcome.FAILED: 1,
    PromptOutcome.GUARDRAIL: 2,
    PromptOutcome.EXHAUSTED: 3,
    PromptOutcome.INTERRUPTED: 130,
}


@dataclass(frozen=True)
class PromptEnd:
    outcome: PromptOutcome
    text: str

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.outcome, 0)


class BadUsage(TermdeckError):
    exit_code = 64


class Violation(TermdeckError):
    """A hard guardrail, which ends the work."""

    exit_code = 2


class ToolFailure(Exception):
    """The model is told, and may try something else."""
