"""Run the user's hooks, checks, signer and `git push` in a lane, one after another."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.job import Job
from termdeck.core.secrets import masked
from termdeck.core.session import EndReason
from termdeck.core.text import one_line
from termdeck.deck.containers.wrapping import Container
from termdeck.plans.workers.assignment import SHELL_PROGRAM, check_program
from termdeck.plans.workers.lane import LOOK_SECONDS, OTHER_CHECKOUT, Lane, LaneProgram
from termdeck.plans.workers.watchdog import Watchdog, WorkerLimits

_END_OF_INPUT, _INTERRUPT = b"\x04", b"\x03"
_TIDYING_SECONDS = 2.0


class ProgramFailed(TermdeckError):
    """`output` is the end of what it printed."""

    def __init__(self, what: str, output: str, cure: str = "") -> None:
        self.what, self.output, self.cure = what, masked(output), cure
        said = one_line(self.output.strip().rpartition("\n")[2], 200)
        super().__init__(
            masked("; ".join(filter(None, [f"{what} ({said})" if said else what, cure])))
        )


@dataclass(frozen=True)
class ProgramResult:
    passed: bool
    exit_code: int | None
    output: str


@dataclass(frozen=True)
class LandingPane:
    lane: Callable[[], Lane]
    env: Mapping[str, str]
    limits: WorkerLimits
    container: Container | None
    tell: Callable[[str], object]
    """Called with a few words on each program as it starts."""
    attended: bool = False
    """The user has the pane before them, and can answer it."""

    async def check(
        self, what: str, command: str, folder: Path, env: Mapping[str, str]
    ) -> ProgramResult:
        """Run a check as a step's check runs: with no input, and in the container if any."""
        program = await asyncio.to_thread(
            check_program, command, str(folder), env, what, self.container
        )
        return await self._run(program, replace(self.limits, idle_seconds=0))

    async def hook(
        self, what: str, command: str, folder: Path, needs: Sequence[Path]
    ) -> ProgramResult:
        """Run a git hook. In a container, the paths that it `needs` are mounted read-only."""
        if (container := self.container) is not None:
            volumes = (*container.settings.volumes, *(f"{path}:{path}:ro" for path in needs))
            container = replace(container, settings=replace(container.settings, volumes=volumes))
        program = await asyncio.to_thread(
            check_program, command, str(folder), self.env, what, container
        )
        return await self._run(program, self.limits, may_ask=container is None)

    async def trusted(
        self, what: str, command: str, folder: Path, seconds: float = 0
    ) -> ProgramResult:
        """Run a command outside any container. It must load none of the work's files."""
        # gpg asks for its passphrase on the terminal that this variable names.
        asking = "GPG_TTY=$(tty); export GPG_TTY; " if self.attended else ""
        env = {**self.env, "GIT_PAGER": "cat"}
        program = LaneProgram([SHELL_PROGRAM, "-c", asking + command], str(folder), env, what)
        limits = replace(self.limits, seconds=seconds or self.limits.seconds)
        return await self._run(program, limits, may_ask=True)

    async def _run(
        self, program: LaneProgram, limits: WorkerLimits, may_ask: bool = False
    ) -> ProgramResult:
        lane, job, objection = self.lane(), Job(), ""
        env = {name: value for name, value in program.env.items() if name not in OTHER_CHECKOUT}
        self.tell(one_line(masked(program.note), 200))
        await lane.start(job, program.note, replace(program, env=env), _unsaved)
        watchdog = Watchdog(lane, limits, job.started_at)
        lane.session.guarded = not self.attended
        try:
            while not (objection or await lane.ends_within(LOOK_SECONDS)):
                objection = await watchdog.objection()
                if may_ask and lane.session.guarded:
                    # Nobody will answer a question, so it had better fail now than hours later.
                    lane.deck.sessions.tell(lane.session, _END_OF_INPUT)
        finally:
            if may_ask and not lane.ended:
                # A hook may have stashed the user's changes, and puts them back only on Ctrl+C.
                lane.deck.sessions.tell(lane.session, _INTERRUPT)
                await lane.ends_within(_TIDYING_SECONDS)
        record = lane.session.record
        if objection:
            await lane.stop(EndReason.TIMED_OUT)
        elif lane.interrupted:
            raise TermdeckError(f"the {one_line(masked(program.note))} was stopped")
        ended = f"It was ended: {objection}." if objection else ""
        passed = record.end_reason is EndReason.EXITED and not objection
        return ProgramResult(passed, record.exit_code, await lane.last_words(job, ended))


async def _unsaved() -> None:
    """A restart runs these programs anew, so they need no record."""
