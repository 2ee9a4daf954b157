"""The results of checks, by the tree that they ran on. A run that goes on starts with none."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from termdeck.core.run import CheckResult

IN_PLACE = ""
"""Stands for the user's own folder among the trees.

Its results are dropped when a worker starts.
"""

_FAILING_TEST = re.compile(r"^\W*(?:FAIL|ERROR|not ok)\w*[\W\d]+(\S+)", re.MULTILINE)


class Check(NamedTuple):
    command: str
    step: str = ""
    """The step that it runs for, if its result depends on that."""

    @classmethod
    def of(cls, result: CheckResult) -> "Check":
        return cls(result.command, result.step)


class KnownResults:
    def __init__(self) -> None:
        self.on: defaultdict[str, dict[Check, CheckResult]] = defaultdict(dict)
        self.running: defaultdict[Check, asyncio.Lock] = defaultdict(asyncio.Lock)
        """A lock for each check, so that steps which start together share one run of it."""
        self.surveyed = False
        """The programs of all the plan's checks have been looked for."""
        self.surveying = asyncio.Lock()

    def add(self, tree: str, results: Iterable[CheckResult]) -> None:
        self.on[tree].update({Check.of(result): result for result in results})

    def forget_failures(self) -> None:
        for tree, results in self.on.items():
            self.on[tree] = {check: result for check, result in results.items() if result.passed}


def fails_anew(before: CheckResult, after: CheckResult) -> bool:
    """Whether a check that failed already now names a failing test that it did not name then."""
    return not {*_FAILING_TEST.findall(after.output)} <= {*_FAILING_TEST.findall(before.output)}
