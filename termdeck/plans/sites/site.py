"""What the driver needs of the place where a run works. A restart may repeat any of these calls."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import field
from pathlib import Path
from typing import Protocol

from termdeck.core.checkpoint import CallLog
from termdeck.core.dataclass import dataclass
from termdeck.core.run import StepRun
from termdeck.plans.model import Step

MakeCommit = Callable[[str, Sequence[str]], Awaitable[str]]
"""Makes a commit of a tree, with these parents."""


@dataclass(frozen=True)
class StepChanges:
    """What a step's workers have changed so far."""

    files: list[str]
    patch: bytes
    ignored: list[str] = field(default_factory=list)
    """The files in the step's folder that git ignores."""
    not_its_own: list[str] = field(default_factory=list)
    """In place: the files that someone else changed meanwhile."""


class Site(Protocol):
    landing: asyncio.Lock
    """Held from `merge` to `settle`, so that steps land one at a time."""

    def folder(self, step: StepRun) -> Path: ...

    async def open(self) -> None: ...

    async def prepare(self, step: StepRun) -> bool:
        """Give a new folder its ignored files. Returns whether it has yet to be set up."""

    async def claim(self, step: StepRun) -> str:
        """Make the step's folder hold what has landed. Returns that commit; in place, ""."""

    async def rewind(self, step: StepRun, commit: str) -> None:
        """Make its folder hold exactly the files of that commit. In place, nothing changes."""

    async def begin(self, step: StepRun, claimed: str) -> tuple[str, list[str]]:
        """Fill the step's folder, with any earlier work. Returns its base, and any conflicts."""

    async def capture(self, step: StepRun, log: CallLog | None) -> StepChanges:
        """Record the step's folder as it is now. `log` is its worker's."""

    async def rewritten(self, step: StepRun) -> list[str]:
        """The files of its work that have changed since they were recorded."""

    async def amend(self, step: StepRun, files: Sequence[str]) -> StepChanges:
        """Record these files anew, and nothing else."""

    async def merge(self, step: StepRun) -> list[str]:
        """Move its work onto what has landed since it began. Returns the files that conflict."""

    async def unresolved(self, step: StepRun) -> list[str]:
        """The files in which a conflict's markers were left. They are taken out of its work."""

    async def stage(self, step: StepRun) -> Path | None:
        """Stage its work for a hook. Returns the index, or None if no commit will be made."""

    async def restaged(self, step: StepRun) -> list[str]:
        """The files that a hook has added to what was staged."""

    async def land(self, step: StepRun, done: Sequence[Step], commit: MakeCommit) -> str:
        """Tick the steps that are `done`, and commit. It counts once the run is next saved."""

    async def settle(self) -> None:
        """Make the run's folder show what has landed."""

    async def put_away(self, step: StepRun) -> None:
        """Keep its captured work, if that has not landed, and free its folder."""

    async def close(self) -> bytes:
        """Tidy up for now. Returns all that the run has changed, as a patch."""

    async def originals(self, step: StepRun, paths: Collection[str]) -> dict[str, bytes | None]:
        """Those of its changed files that existed before, as they were; None if that is unknown."""
