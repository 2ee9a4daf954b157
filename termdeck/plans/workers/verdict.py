"""How a reviewer or a critic says yes or no."""

import re

PASS, FAIL = "REVIEW_PASS", "REVIEW_FAIL"

_VERDICT = re.compile(
    rf"^[ \t*_`#-]*(?:>[ \t>*_`]*(?={FAIL}))?(?:verdict\W{{1,20}}|<<<\w+:)?"
    rf"({PASS}|{FAIL})(?![A-Za-z])[*_`:.]*",
    re.MULTILINE | re.IGNORECASE,
)


def verdict_in(report: str) -> bool | None:
    """Whether it passes, or None for no verdict.

    A failure wins, and a quoted pass does not count.
    """
    found = {word.upper() for word in _VERDICT.findall(report)}
    return FAIL not in found if found else None


def without_verdict(report: str) -> str:
    return _VERDICT.sub("", report).strip()
