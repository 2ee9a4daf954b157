"""Recognise in an agent's error a full context, a failed login or a usage limit."""

import re

from termdeck.core.run import Trouble

_END_CHARACTERS = 2000
_SIGNS = (
    (
        Trouble.CONTEXT,
        r"prompt is too long|context.?(window|length|overflow)|maximum context|out of context",
    ),
    (
        Trouble.LOGIN,
        r"run /login|not logged in|(log|sign) ?in (again|first)|login required"
        r"|\b401\b.{0,200}(auth|key)"
        r"|(error|status|rejected)\W+401\b|authentication.?(error|failed)|ProviderAuthError"
        r"|(invalid|incorrect|missing|no) (x-)?api.key|missing environment variable.{0,100}key"
        r"|credit balance is too low|select login method|sign in with",
    ),
    (
        Trouble.LIMIT,
        r"(error|status|rejected|http)\W+(429|529)\b|too many requests|hit your .{0,20}limit"
        r"|(rate|usage).limit(ed\b|.(error|exceeded|reached))|overloaded|quota exceeded"
        r"|error\W+(rate|usage).limit|(hour|daily|weekly|session) limit reached",
    ),
)


def trouble_in(message: str) -> Trouble | None:
    # An error names its cause at one end; between them it may quote anything, at any length.
    ends = f"{message[:_END_CHARACTERS]}\n{message[-_END_CHARACTERS:]}"
    found = (trouble for trouble, sign in _SIGNS if re.search(sign, ends, re.IGNORECASE))
    return next(found, None)
