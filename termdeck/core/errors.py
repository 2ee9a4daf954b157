"""Failures that are told to the user, as one line that names the cause and the cure."""


class TermdeckError(Exception):
    """An expected failure. Anything else is a fault, and goes to the log."""

    exit_code = 1


class Unresponsive(TermdeckError):
    """The server or the keeper is there, and does not answer. The message begins with which."""

    @property
    def role(self) -> str:
        return "keeper" if str(self).startswith("the keeper") else "server"


class UsageError(TermdeckError):
    exit_code = 2


class TimedOut(TermdeckError):
    exit_code = 124


def as_user_error(error: Exception) -> TermdeckError | None:
    """The user's version of an error that a bad argument can cause; None for any other."""
    if isinstance(error, OSError) and error.filename:
        name = str(error.filename)
        name = name if len(name) <= 300 else f"{name[:300]}…"
        return TermdeckError(f"cannot use {name}: {error.strerror}")
    if isinstance(error, UnicodeEncodeError) and error.encoding == "utf-8":
        return UsageError("an argument or a file's name is not UTF-8; retype or rename it")
    return None
