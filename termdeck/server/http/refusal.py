"""Failures as HTTP has them."""

from termdeck.core.errors import TermdeckError, TimedOut, UsageError
from termdeck.core.lookup import NoSuchSession


class Refusal(TermdeckError):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def status_of(error: Exception, otherwise: int = 409) -> int:
    """`otherwise` is for an expected failure of no special kind."""
    match error:
        case Refusal():
            return error.status
        case UsageError():
            return 400
        case NoSuchSession():
            return 404
        case TimedOut():
            return 504
    return otherwise if isinstance(error, TermdeckError) else 500
