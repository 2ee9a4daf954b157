"""A session's life: created, started, ended, started again, closed and reopened.

This module alone asks the keeper for a session's program. Only it and `sleeping.py` change
`Session.stage` and `Session.program`, and the record's `launches`, `ended_at`, `exit_code`,
`end_reason`, `failure`, `interrupted`, `asleep` and `closed`. `moves.py` holds every move that
a session can make.
"""

import asyncio
import os
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import field, replace

from termdeck.agents.catalogue import profile_named, profile_running
from termdeck.agents.launch import Launch, invocation
from termdeck.agents.profile import SHELL, Profile
from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.session import EndReason, Image, SessionRecord, State
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments, program_environment
from termdeck.deck.events import Changed
from termdeck.deck.forgetting import forget_oldest
from termdeck.deck.hangup import end_programs
from termdeck.deck.launching import ReadyProgram, prepare_program
from termdeck.deck.moves import Move, advance
from termdeck.deck.output import Output
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.replay import blank_session
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import (
    Closed,
    Ended,
    FirstPromptDue,
    Prompted,
    Started,
    StartFailed,
)
from termdeck.deck.snapshots import Snapshots
from termdeck.deck.withheld import unmasked
from termdeck.keeper.link import KeeperError, Kept
from termdeck.keeper.spawn import Spawn
from termdeck.store.database import DiskFull
from termdeck.store.sessions import save_session

DEFAULT_SIZE = (120, 40)
SESSION_LIMIT = 500
KILL_SECONDS = 15
_COULD_NOT_START = 127
"""The exit status that a shell gives for a command that it cannot run."""


# --- Opening ---


@dataclass(frozen=True)
class NewSession:
    cwd: str
    env: Mapping[str, str]
    agent: str | None = None
    name: str | None = None
    launch: Launch = field(default_factory=Launch)
    image: Image | None = None
    worker: bool = False
    """It is for a plan's programs, and rests as if ended until the plan starts one."""


def profile_for(deck: Deck, wanted: NewSession) -> Profile:
    command = wanted.launch.command
    implied = profile_running(deck.profiles, command[0]) if command else None
    return profile_named(deck.profiles, wanted.agent or (implied.name if implied else SHELL))


def create(deck: Deck, wanted: NewSession) -> Session:
    """A session with no pane and no program yet. Bad choices are refused before it exists."""
    _check_room(deck)
    launch, sessions = wanted.launch, deck.sessions
    profile = profile_for(deck, wanted)
    invocation(profile, launch, "sh")  # This raises for a choice that the agent does not have.
    plain = launch.command and not profile.program
    stem = os.path.basename(masked(launch.command[0])) if plain else profile.name
    record = SessionRecord(
        id=secrets.token_hex(4),
        name=sessions.checked_name(wanted.name) if wanted.name else sessions.free_name(stem),
        named=bool(wanted.name),
        agent=profile.name,
        cwd=wanted.cwd,
        created_at=time.time(),
        columns=DEFAULT_SIZE[0],
        lines=DEFAULT_SIZE[1],
        command=list(launch.command),
        model=launch.model,
        permission=launch.permission,
        image=wanted.image,
        worker=wanted.worker,
    )
    deck.part(Environments).keep(record, wanted.env)
    session = open_record(deck, record)
    session.restored.set()
    if wanted.worker:
        advance(session, Move.END)
        session.state, session.guarded = State.EXITED, True
    return session


def open_record(deck: Deck, record: SessionRecord) -> Session:
    """Add a session to the deck as its record describes it. `replay` fills its screen."""
    session = blank_session(deck, record)
    deck.sessions.records[record.id] = record
    deck.sessions.open[record.id] = session
    return session


def reopen(deck: Deck, record: SessionRecord) -> Session:
    _check_room(deck)
    record.name = deck.sessions.free_name(record.name)
    session = open_record(deck, record)
    advance(session, Move.REOPEN)
    record.closed = False
    return session


def adopt(deck: Deck, program: Kept) -> Session:
    """Open a session for a running program whose record was lost, or says that it is closed."""
    from termdeck.deck.processes import arguments_of, environment_of, folder_of

    id, arguments = program.session, arguments_of(program.pid)
    if (record := deck.sessions.records.get(id)) is None:
        # An agent may be a script, and then its interpreter comes first.
        agents = (profile_running(deck.profiles, word) for word in arguments[:2])
        agent = next((profile.name for profile in agents if profile), SHELL)
        folder = folder_of(program.pid) or "/"
        record = SessionRecord(id, f"found-{id}", agent, folder, time.time(), *DEFAULT_SIZE)
        record.command = arguments if agent == SHELL else []
        deck.part(Environments).keep(record, environment_of(program.pid))
    record.name, record.closed = deck.sessions.free_name(record.name), False
    record.launches = int(program.key.rpartition("/")[2])
    session = open_record(deck, record)
    deck.sessions.save(record)
    return session


def take_over(deck: Deck, popup: Session, record: SessionRecord, program: Kept) -> Session:
    """Open a session that goes on with a popup's program, and with its screen."""
    session = open_record(deck, record)
    session.terminal, session.title, session.reports = popup.terminal, popup.title, popup.reports
    session.offset, session.mid_record = popup.offset, popup.mid_record
    session.restored.set()
    attach(deck, session, program)
    deck.sessions.save(record)
    return session


def _check_room(deck: Deck) -> None:
    if len(deck.sessions.open) >= SESSION_LIMIT:
        raise TermdeckError(f"{SESSION_LIMIT} sessions are open, which is the limit; close some")


# --- Starting ---


def expect_restart(deck: Deck, session: Session) -> None:
    """Show it as starting, while the caller works out what to run."""
    advance(session, Move.RESTART)
    deck.sessions.set_state(session, State.STARTING)


async def start(
    deck: Deck,
    session: Session,
    program: Launch | ReadyProgram,
    note: str = "",
    spare_path: str = "",
) -> None:
    """Run a program in the session, with the environment that `Environments` has for it.

    A program that cannot start leaves an ended session, whose record says what to do. `note` is
    shown above its output. `spare_path` is searched for it after the session's own PATH.
    """
    advance(session, Move.START)
    session.record.launches += 1
    session.state_before_restart = None
    _clear_end(session.record)
    deck.sessions.set_state(session, State.STARTING)
    # Shielded: a caller that hangs up must not leave a session that is starting for ever.
    await asyncio.shield(deck.events.spawn(_spawn(deck, session, program, note, spare_path)))


async def _spawn(
    deck: Deck, session: Session, program: Launch | ReadyProgram, note: str, spare_path: str
) -> None:
    record, conversation = session.record, session.record.conversation
    launch = program if isinstance(program, Launch) else Launch()
    try:
        caller = deck.part(Environments).whole(record.id)
        env = program_environment(deck, record, caller)
        env = await deck.part(PortBlocks).given_to(env, record.cwd)
        if isinstance(program, Launch):
            command = unmasked(program.command, caller, f"termdeck resume {record.id}")
            program = replace(program, command=command)
            ready = await prepare_program(deck, session, program, env, spare_path)
        else:
            ready = program
        record.container_removal = list(ready.container_removal)
        _set_conversation(record, ready.conversation, launch.fork)
        if launch.prompt:
            deck.events.emit(Prompted(session, launch.prompt))
        for prepare in (
            deck.before_prompt if session.profile.takes_as_argument(launch.prompt) else ()
        ):
            await prepare(session)
        # Stored first: the keeper must never run a program that no record accounts for.
        await _store(deck, record)
        session.launched_at = time.time() if isinstance(program, Launch) else 0
        await deck.keeper.spawn(
            Spawn(
                session.id,
                session.launch_key,
                ready.command,
                {**env, **ready.env},
                record.cwd,
                record.columns,
                record.lines,
                log_limit=deck.settings[TerminalSettings].log_megabytes << 20,
                offset=session.offset,
                note=note,
                files={"stdin": ready.stdin} if ready.stdin else {},
            )
        )
    except Exception as error:
        _set_conversation(record, conversation, launch.fork)
        deck.events.emit(StartFailed(session, launch.prompt or ""))
        if session.guarded and isinstance(error, KeeperError) and deck.keeper.pid is None:
            lose(deck, session)  # A failure would be held against the plan's step.
        else:
            fail(deck, session, error, "" if isinstance(program, Launch) else program.command[0])
    else:
        if session.program:
            # A client may have sized the pane while the program was on its way.
            deck.keeper.resize(session.program.handle, record.columns, record.lines)
            deck.events.emit(Started(session, kept=False))
        if launch.prompt and not session.profile.takes_as_argument(launch.prompt):
            deck.events.emit(FirstPromptDue(session, launch.prompt))


def _set_conversation(record: SessionRecord, conversation: str | None, parent: str | None) -> None:
    record.conversation = conversation
    if parent:
        record.fork_parent, record.fork_conversation = parent, conversation


async def _store(deck: Deck, record: SessionRecord) -> None:
    try:
        await deck.store.run(save_session, replace(record))
    except DiskFull:  # That must not keep the user from a shell to fix it in.
        deck.sessions.save(record)
    except TermdeckError as error:
        deck.events.report(error)


def attach(deck: Deck, session: Session, program: Kept) -> None:
    """The keeper has a program for this session."""
    advance(session, Move.ATTACH)
    session.program = program
    deck.sessions.update(session.record, pid=program.pid)
    if session.record.asleep:
        session.held_input = None
    if session.record.ended_at or session.record.asleep:
        _clear_end(session.record)
        deck.sessions.save(session.record)
        deck.sessions.set_state(session, State.STARTING)


def _clear_end(record: SessionRecord) -> None:
    record.ended_at = record.exit_code = record.end_reason = None
    record.failure, record.interrupted, record.asleep = "", False, False


# --- Ending ---


async def kill(
    deck: Deck,
    sessions: Sequence[Session],
    reason: EndReason = EndReason.CANCELLED,
    all_processes: bool = False,
) -> None:
    """End each session's program, as `hangup.py` decides. The panes stay."""

    def starting() -> list[str]:
        stages = (Stage.PENDING, Stage.STARTING)
        return [one.name for one in sessions if one.stage in stages or one.leaving]

    if any(session.program for session in sessions):
        await deck.keeper.ping()  # A frozen one would never report their end.
    try:
        async with asyncio.timeout(KILL_SECONDS):
            await deck.events.until(lambda: not starting(), Started, Ended, Changed)
            for session in (one for one in sessions if one.asleep):
                _end(deck, session, reason, None, interrupted=False)
                deck.sessions.release_input(session)
            for session in sessions:
                session.killed_for = reason if session.program else None
                if session.record.interrupted:  # Now the user has asked, so it stays ended.
                    session.record.interrupted = False
                    deck.sessions.save(session.record)
            await end_programs(deck, sessions, all_processes)
            await deck.events.until(lambda: not any(s.program for s in sessions), Ended)
    except TimeoutError:
        if names := ", ".join(starting()):
            raise TermdeckError(f"{names} is still being started; try again") from None
        stuck = ", ".join(f"{s.name} (pid {s.program.pid})" for s in sessions if s.program)
        raise TermdeckError(f"{stuck} will not end; it may belong to another user") from None


def exited(deck: Deck, session: Session, status: int, told_to_quit: bool) -> None:
    """Its program has ended. A negative `status` is the number of the signal that killed it."""
    signalled = status < 0 or status > 128
    # Agents and shells catch the signals of a shutdown, and then exit with an ordinary status.
    stopped = not told_to_quit and (session.is_agent or (session.is_shell and status != 0))
    reason = session.killed_for or (EndReason.FAILED if status else EndReason.EXITED)
    interrupted = not session.killed_for and (signalled or stopped)
    _end(deck, session, reason, 128 - status if status < 0 else status, interrupted)
    if session.closes_on_success and reason is EndReason.EXITED:
        _remove_pane(deck, session)


def lose(deck: Deck, session: Session, returning: bool = False) -> None:
    """Its program went with the keeper. One that is `returning` is never shown as exited."""
    reason = session.killed_for or EndReason.LOST
    _end(deck, session, reason, None, reason is EndReason.LOST, returning)


def fail(deck: Deck, session: Session, error: Exception, what: str = "") -> None:
    """Its program could not be started."""
    failure = f"{what or session.name} could not start: {deck.events.describe(error)}"
    session.record.failure = one_line(failure, 1000)
    _end(deck, session, EndReason.FAILED, _COULD_NOT_START, interrupted=False)


def explain_failure(deck: Deck, session: Session, failure: str) -> None:
    """Say why a program that has ended never got to work, and what to do."""
    session.record.failure = failure
    deck.sessions.save(session.record)


def _end(
    deck: Deck,
    session: Session,
    reason: EndReason,
    exit_code: int | None,
    interrupted: bool,
    returning: bool = False,
) -> None:
    if session.stage in (Stage.ENDED, Stage.CLOSED):
        return  # A keeper that dies during a start is reported twice: as lost, and as a refusal.
    advance(session, Move.END)
    if returning:
        advance(session, Move.RESTART)
    record = session.record
    record.ended_at, record.end_reason = time.time(), reason
    record.exit_code, record.interrupted, record.asleep = exit_code, interrupted, False
    session.program, session.killed_for, session.notice = None, None, ""
    session.reports.clear()
    session.terminal.end_synchronized()
    deck.sessions.save(record)
    deck.sessions.set_state(session, State.STARTING if returning else State.EXITED)
    deck.events.spawn(deck.part(Snapshots).save(session))
    deck.events.emit(Ended(session))
    deck.events.emit(Changed((session.id,)))  # An agent that was typed into it has gone too.


# --- Closing ---


async def close(deck: Deck, session: Session, all_processes: bool = False) -> None:
    """End it and remove its pane. It can be reopened, with its output."""
    await kill(deck, [session], all_processes=all_processes)
    while session.stage not in (Stage.ENDED, Stage.CLOSED):  # Something has started it again.
        await kill(deck, [session])
    _remove_pane(deck, session)


def _remove_pane(deck: Deck, session: Session) -> None:
    if session.stage is Stage.CLOSED:
        return
    advance(session, Move.CLOSE)
    del deck.sessions.open[session.id]
    session.record.closed, session.record.interrupted = True, False
    deck.sessions.save(session.record)
    tab = deck.tabs.holding(session.id)
    deck.tabs.remove(session.id)
    deck.part(Output).forget(session)
    deck.events.emit(Closed(session, tab))
    deck.events.spawn(forget_oldest(deck, session.id))
