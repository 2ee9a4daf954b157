"""The ways in which work on a prompt ends, and their exit statuses."""

from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError


class PromptOutcome(StrEnum):
    DONE = "done"
    ANSWERED = "answered"
    """The model replied with text alone, which ends the prompt when a user is at the terminal."""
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


class GuardrailViolation(TermdeckError):
    """A call broke a hard guardrail, which ends the work."""

    exit_code = 2


class SecretStopped(GuardrailViolation):
    """The call would have written or sent a secret."""


class ToolFailure(Exception):
    """A tool failed. The model is told why, and may try something else."""
