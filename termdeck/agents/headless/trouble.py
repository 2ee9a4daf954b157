"""Recognise in an agent's error a failure that says nothing about its work."""

import re

from termdeck.core.job import Trouble

_END_CHARACTERS = 2000
_STATUS = r"(error|status|rejected|http|answered)( code)?\W+"
_SIGNS = (
    (
        Trouble.CONTEXT,
        r"prompt is too long|context.?(window|length|overflow)|maximum context|out of context",
    ),
    # Some providers blame the billing for a limit that they say will pass.
    (Trouble.LIMIT, r"(quota|credits|usage).{0,400}((try again|retry) (at|in) \w*.?\d|resets \w)"),
    (Trouble.LIMIT, r"(out of|used all) your .{0,40} for the month"),
    (
        Trouble.CREDIT,
        rf"credit balance is too low|insufficient.(quota|balance|credits?|funds)|{_STATUS}402\b"
        r"|payment required|plan and billing|billing.(error|hard.limit)|(out of|no|more) credits\b",
    ),
    (
        Trouble.LOGIN,
        r"run (the ')?/login|not logged in|(log|sign) ?in (again|first)|login required"
        r"|\b401\b.{0,200}(auth|key)"
        rf"|{_STATUS}401\b|authentication.?(error|failed)|ProviderAuthError"
        r"|(invalid|incorrect|missing|no) (x-)?api.key|missing environment variable.{0,100}key"
        r"|select login method|sign in with",
    ),
    (
        Trouble.LIMIT,
        rf"{_STATUS}429\b|too many requests|usage limit has been reached"
        r"|(hit|reached) your .{0,20}limit|hit the rate limit"
        r"|(rate|usage).limit(ed\b|.(error|exceeded|reached))|quota (exceeded|exhausted)"
        r"|error\W+(rate|usage).limit|(hour|daily|weekly|session) limit reached",
    ),
    (
        Trouble.OUTAGE,
        r"api.?error\W+(5\d\d\b|connection|unable to connect|request timed out)|overloaded"
        r"|unexpected status 5\d\d\b|experiencing high demand|model is at capacity"
        r"|stream disconnected|error sending request|waiting for network|cannot connect to api",
    ),
)
_NETWORK_SIGNS = re.compile(
    rf"{_STATUS}(5\d\d|408)\b|internal server error|service unavailable|bad gateway|timed out"
    r"|gateway time.?out|connection.{0,20}(error|refused|reset|closed|lost|failed|dropped)"
    r"|\bE(CONN(RESET|REFUSED)|TIMEDOUT|NOTFOUND|AI_AGAIN|(NET|HOST)UNREACH)\b|socket hang up"
    r"|fetch failed|network error|(cannot|could not|unable to) (reach|connect)|being retried",
    re.IGNORECASE,
)


def trouble_in(message: str, own_error: bool = True) -> Trouble | None:
    """Unless it is an agent's `own_error`, a failed connection may be that of the work's tests."""
    # An error names its cause at one end; between them it may quote anything, at any length.
    ends = f"{message[:_END_CHARACTERS]}\n{message[-_END_CHARACTERS:]}"
    found = (trouble for trouble, sign in _SIGNS if re.search(sign, ends, re.IGNORECASE))
    return next(found, Trouble.OUTAGE if own_error and _NETWORK_SIGNS.search(ends) else None)
