"""What speaks for one session having made one change: its tool calls, and when it was at work."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from termdeck.agents.logs.writes import LoggedWrites, Write
from termdeck.checkpoints.head import HEAD_PATH
from termdeck.core.checkpoint import Span, Stint
from termdeck.core.dataclass import dataclass

TICK_SECONDS = 0.012
"""A file's time may be this much earlier than the clock's."""
_LOG_SECONDS = 0.05
"""An agent stamps a call's records about this close to its start and end."""
_GLANCE_SECONDS = 0.5
EDGE_SECONDS = 3.0
"""A command mostly writes as it starts or as it ends. The user may save a file at any time."""


@dataclass(frozen=True)
class Occasion:
    """When a path changed."""

    path: str
    between: Span
    """From the scan before to the last write. It may have been written at any time in there."""
    last: Span
    """The last write. For a file that is still there, a single moment."""


@dataclass(frozen=True)
class Claim:
    session: str
    named: bool = False
    """A call of that time names the file."""
    running: bool = False
    """A call that could write it was running when it was last written."""
    possible: bool = False
    """Something that a call set going, such as a background job, could have written it."""
    midway: bool = False
    """Each command that was running had begun long before, and was far from its end."""
    by_command: bool = False
    edits: tuple[Write, ...] = ()
    waited: bool = False
    """The agent waited long enough between the scans for the user to have edited the file."""

    def explains(self, lines: Iterable[str]) -> bool:
        """Whether its edits add and remove all of `lines`."""
        return bool(self.edits) and all(
            any(line in edit.lines or (edit.rewrites and line[0] == "-") for edit in self.edits)
            for line in lines
        )


class Claimant:
    def __init__(self, root: Path, stint: Stint, logged: LoggedWrites | None) -> None:
        self._root, self._session = root, stint.session
        self._waits = [(start, end - TICK_SECONDS) for start, end in stint.waits]
        self._calls = [(call, self._running(call)) for call in logged.calls] if logged else []
        self._edges = [edge for _, spans in self._calls for span in spans for edge in _edges(span)]
        # Where the log says nothing, the agent may have been running any command.
        unlogged = logged.logged_until if logged else stint.began - TICK_SECONDS
        if unlogged < stint.ended:
            spans = list(_without((unlogged, stint.ended), self._waits))
            self._calls.append((Write(unlogged, stint.ended), spans))
            self._edges += spans

    def _running(self, call: Write) -> list[Span]:
        """A call that waits for approval has not begun. One that ended in a wait ran in it."""
        waits = [wait for wait in self._waits if wait[1] <= call.ended]
        return list(_without((call.began - _LOG_SECONDS, call.ended + _LOG_SECONDS), waits))

    def claim(self, occasion: Occasion) -> Claim:
        place = f"{self._root}/{occasion.path}"
        names = {"git"} if occasion.path == HEAD_PATH else _endings(place)
        calls = [(call, spans) for call, spans in self._calls if _meets(occasion.between, spans)]
        edits = tuple(call for call, _ in calls if place in call.files)
        commands = [call for call, _ in calls if not call.files]
        at_last = [call for call, spans in calls if _meets(occasion.last, spans)]
        hooked = _meets(occasion.last, ((edit.ended, edit.hooks_until) for edit in edits))
        waited = sum(_overlap(occasion.between, wait) for wait in self._waits)
        return Claim(
            self._session,
            named=bool(edits) or any(names & call.words for call in commands),
            running=hooked or any(place in call.files or not call.files for call in at_last),
            possible=bool(at_last) or self._left_running(occasion.last),
            midway=not _meets(occasion.last, self._edges),
            by_command=bool(commands),
            edits=edits,
            waited=waited > _GLANCE_SECONDS,
        )

    def _left_running(self, when: Span) -> bool:
        commands = [call for call, _ in self._calls if not call.files and call.began <= when[1]]
        if any(_without(when, self._waits)):
            return bool(commands)
        # Only one of these is waiting for its approval, and the logs do not say which.
        return len({call.thread for call in commands if call.ended >= when[0]}) > 1


def _edges(span: Span) -> tuple[Span, Span]:
    start, end = span
    return (start, min(end, start + EDGE_SECONDS)), (max(start, end - EDGE_SECONDS), end)


def _endings(place: str) -> set[str]:
    """The ways in which a command may spell this path, from any folder above it."""
    parts = place.split("/")
    return {"/".join(parts[at:]) for at in range(len(parts))}


def _without(span: Span, gaps: Iterable[Span]) -> Iterator[Span]:
    start, end = span
    for gap_start, gap_end in sorted(gaps):
        if gap_start <= end and gap_end > max(start, gap_start):
            if start < gap_start:
                yield start, gap_start
            start = gap_end
    if start <= end and start < math.inf:
        yield start, end


def _meets(span: Span, others: Iterable[Span]) -> bool:
    return any(start <= span[1] and span[0] <= end for start, end in others)


def _overlap(one: Span, other: Span) -> float:
    return max(0, min(one[1], other[1]) - max(one[0], other[0]))
