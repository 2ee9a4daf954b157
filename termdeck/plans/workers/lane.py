"""A guarded session in which workers and checks take turns, so a long run needs few panes."""

import asyncio
import signal
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

from termdeck.agents.launch import Launch
from termdeck.agents.profile import SHELL
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.job import Job
from termdeck.core.secrets import masked
from termdeck.core.session import EndReason, Image
from termdeck.core.spending import Spending
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck import lifecycle
from termdeck.deck.containers.removals import Removals
from termdeck.deck.containers.wrapping import Container
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.launching import ReadyProgram
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended
from termdeck.keeper import protocol
from termdeck.keeper.log_reader import read_log
from termdeck.transcripts.clean_text import CleanText

Save = Callable[[], Awaitable[object]]

LOOK_SECONDS = 0.25
"""The time between two looks at a program that is being supervised."""
OTHER_CHECKOUT = frozenset({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
"""These variables would send a program's git to the checkout that its caller was in."""

_TAIL_BYTES = 64 << 10
_OUTPUT_LINES = 40
_NOTHING = Launch(["true"])
"""Without a command, a lane would count as a shell, and be closed or restarted like one."""
_SIGNALLED_AT_SHUTDOWN = (128 + signal.SIGHUP, 128 + signal.SIGTERM)


class LaneClosed(TermdeckError):
    def __init__(self) -> None:
        super().__init__("the worker's pane was closed")


@dataclass(frozen=True)
class LaneProgram:
    command: Sequence[str]
    """Its first word is an absolute path."""
    cwd: str
    env: Mapping[str, str]
    note: str
    """Shown in the pane above its output."""
    agent: str = SHELL
    """The agent whose own screen it shows."""
    conversation: str | None = None
    stdin: str = ""
    container: Container | None = None
    removal: Sequence[str] = ()
    """The command that removes its container."""
    log_home: Mapping[str, str] | None = None
    """Where the agent in its container keeps its logs."""


class Lane:
    def __init__(self, deck: Deck, session: Session) -> None:
        self.deck, self.session = deck, session
        self._found_ended = self.ended

    @classmethod
    def open(cls, deck: Deck, name: str, cwd: str, beside: str | None = None) -> "Lane":
        """Open a lane beside another, or in a tab of its own. The focus stays where it is."""
        wanted = NewSession(cwd, {}, None, deck.sessions.free_name(name), _NOTHING, worker=True)
        session = lifecycle.create(deck, wanted)
        placement = Placement(tab=beside is None, beside=beside, focus=False)
        place(deck, session, deck.tabs.viewpoint, placement)
        return cls(deck, session)

    def holds(self, job: Job, name: str) -> bool:
        """Whether `job` is the one of this name, and was the last to be started here."""
        record = self.session.record
        return (job.name, job.session, job.launch) == (name, record.id, record.launches)

    async def start(self, job: Job, name: str, program: LaneProgram, save: Save) -> None:
        """Start a program, and describe it in `job`.

        `save` stores that before the program starts.
        """
        deck, session, record = self.deck, self.session, self.session.record
        await session.restored.wait()
        if session.program:
            await self.stop()
        job.name, job.session, job.launch = name, session.id, record.launches + 1
        job.offset, job.started_at, job.counted = session.offset, time.time(), Spending()
        await save()
        if record.closed:
            raise LaneClosed
        session.profile, session.guarded = deck.profiles[program.agent], True
        record.agent, record.cwd = program.agent, program.cwd
        record.conversation = program.conversation
        record.command = [] if session.is_agent else list(program.command)
        # Should the user resume this pane, its agent stays in the image.
        inside = program.container if session.is_agent else None
        record.image = Image(inside.image, inside.with_key) if inside else None
        deck.part(Environments).keep(record, program.env)
        if program.log_home:
            deck.sessions.saw_agent(session, program.log_home, 0)
        self._found_ended = False
        ready = ReadyProgram(
            program.command, {}, program.conversation, program.stdin, program.removal
        )
        await lifecycle.start(deck, session, ready, one_line(masked(program.note)))

    @property
    def ended(self) -> bool:
        return self.session.record.ended_at is not None

    @property
    def interrupted(self) -> bool:
        """The user or a reboot ended its program."""
        record = self.session.record
        # A shutdown signals the server and the program together, so the next server finds that.
        shut_down = self._found_ended and record.exit_code in _SIGNALLED_AT_SHUTDOWN
        return shut_down or record.end_reason in (EndReason.LOST, EndReason.CANCELLED)

    async def ends_within(self, seconds: float) -> bool:
        async with move_on_after(seconds):
            await self.deck.events.until(lambda: self.ended, Ended)
        return self.ended

    async def stop(self, reason: EndReason = EndReason.CANCELLED) -> None:
        """End its program, and whatever that left running."""
        await lifecycle.kill(self.deck, [self.session], reason)
        await self.deck.part(Removals).finished()

    async def output(self, job: Job) -> bytes:
        """What the job has printed."""
        folder = self.deck.paths.session_folder(job.session)
        records = read_log(folder, job.offset, self.session.offset)
        printed = (record.payload for record in records if record.kind == protocol.OUTPUT)
        return await asyncio.to_thread(b"".join, printed)

    async def last_lines(self, job: Job, count: int) -> str:
        text = CleanText()
        lines = [*text.feed((await self.output(job))[-_TAIL_BYTES:]), *text.finish()]
        return "\n".join(line[:500] for line in [line for line in lines if line.strip()][-count:])

    async def last_words(self, job: Job, why_ended: str) -> str:
        """The end of a check's or a hook's output, and why it could not start or was ended."""
        said = [await self.last_lines(job, _OUTPUT_LINES), self.session.record.failure, why_ended]
        return "\n".join(filter(None, said))

    async def close(self) -> None:
        await lifecycle.close(self.deck, self.session)
