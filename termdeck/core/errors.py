"""Failures that are told to the user, as one line that names the cause and the cure."""


class TermdeckError(Exception):
    """An expected failure. Anything else is a fault, and goes to the log."""

    exit_code = 1


class UsageError(TermdeckError):
    exit_code = 2


class TimedOut(TermdeckError):
    exit_code = 124
