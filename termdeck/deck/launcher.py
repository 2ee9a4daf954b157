"""Start a session's program: the first time, and again."""

import asyncio
import os
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from termdeck.agents.catalogue import profile_named, profile_running
from termdeck.agents.launch import Invocation, Launch, invocation
from termdeck.agents.lookup import locate
from termdeck.agents.profile import SHELL
from termdeck.config.sections.general import General
from termdeck.config.sections.restore import RestoreSettings
from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.text import one_line
from termdeck.deck.containers.images import Images
from termdeck.deck.deck import Deck
from termdeck.deck.environment import program_environment, storable
from termdeck.deck.programs import Programs, launch_key
from termdeck.deck.reload import settings_for
from termdeck.deck.replay import open_session
from termdeck.deck.restore.environments import Environments
from termdeck.deck.session import Session, Started
from termdeck.deck.worktrees import Setups
from termdeck.keeper.link import Spawn
from termdeck.prompts.drafts import Drafts
from termdeck.store.database import DiskFull
from termdeck.store.sessions import save_session

DEFAULT_SIZE = (120, 40)
SESSION_LIMIT = 500


@dataclass(frozen=True)
class NewSession:
    cwd: str
    env: Mapping[str, str]
    agent: str | None = None
    name: str | None = None
    launch: Launch = field(default_factory=Launch)


def check_room(deck: Deck) -> None:
    if len(deck.sessions.open) >= SESSION_LIMIT:
        raise TermdeckError(f"{SESSION_LIMIT} sessions are open, which is the limit; close some")


def create_session(deck: Deck, wanted: NewSession) -> Session:
    """A session with no pane and no program yet. Bad choices are refused before it exists."""
    check_room(deck)
    launch = wanted.launch
    implied = profile_running(deck.profiles, launch.command[0]) if launch.command else None
    profile = profile_named(deck.profiles, wanted.agent or (implied.name if implied else SHELL))
    invocation(profile, launch, "sh")
    plain = launch.command and not profile.program
    stem = os.path.basename(launch.command[0]) if plain else profile.name
    record = SessionRecord(
        id=secrets.token_hex(4),
        name=deck.sessions.checked_name(wanted.name)
        if wanted.name
        else deck.sessions.free_name(stem),
        named=bool(wanted.name),
        agent=profile.name,
        cwd=wanted.cwd,
        created_at=time.time(),
        columns=DEFAULT_SIZE[0],
        lines=DEFAULT_SIZE[1],
        command=list(launch.command),
        model=launch.model,
        permission=launch.permission,
        env=storable(wanted.env, deck.settings[RestoreSettings]),
    )
    session = open_session(deck, record)
    session.restored.set()
    return session


async def start_program(
    deck: Deck,
    session: Session,
    launch: Launch,
    env: Mapping[str, str],
    note: str = "",
    spare_path: str = "",
) -> None:
    """A program that cannot start leaves a failed session, whose record says what to do.

    `spare_path` is searched for the program after the PATH in `env`.
    """
    record = session.record
    deck.part(Environments).remembered[session.id] = env
    record.launches += 1
    record.ended_at = record.exit_code = record.end_reason = None
    record.failure, record.interrupted = "", False
    deck.sessions.set_state(session, State.STARTING)
    # Shielded: a caller that hangs up must not leave a session that is starting for ever.
    await asyncio.shield(deck.events.spawn(_spawn(deck, session, launch, env, note, spare_path)))


async def _spawn(
    deck: Deck, session: Session, launch: Launch, env: Mapping[str, str], note: str, spare_path: str
) -> None:
    record = session.record
    conversation = record.conversation
    try:
        planned = await _planned(deck, session, launch, env)
        env = program_environment(env, session.id, record.cwd, deck.paths) | dict(planned.env)
        found = await asyncio.to_thread(
            locate, planned.command[0], session.profile, record.cwd, env, spare_path
        )
        if found.search_path:
            env["PATH"] = found.search_path
        record.conversation = planned.conversation
        for prepare in deck.before_first_prompt if launch.prompt else ():
            await prepare(session)
        # Stored first: the keeper must never run a program that no record accounts for.
        await _store(deck, record)
        await deck.keeper.spawn(
            Spawn(
                session.id,
                launch_key(session),
                deck.part(Setups).before([found.program, *planned.command[1:]], record.cwd),
                env,
                record.cwd,
                record.columns,
                record.lines,
                log_limit=deck.settings[TerminalSettings].log_megabytes << 20,
                offset=session.offset,
                note=note,
            )
        )
    except Exception as error:
        record.conversation = conversation
        if launch.prompt:
            deck.part(Drafts).rescue(session.id, launch.prompt)
        fail_to_start(deck, session, error)
    else:
        if session.program:
            # A client may have sized the pane while the program was on its way.
            deck.keeper.resize(session.program.handle, record.columns, record.lines)
            deck.events.emit(Started(session, kept=False))


async def _planned(
    deck: Deck, session: Session, launch: Launch, env: Mapping[str, str]
) -> Invocation:
    if launch.fork:
        deck.part(Images).inherit(session.id, launch.fork)
    if deck.part(Images).get(session.id):
        from termdeck.deck.containers.launching import invocation_inside

        return await invocation_inside(deck, session, launch, env)
    shell = (await settings_for(deck, env))[General].shell or env.get("SHELL") or "/bin/sh"
    return invocation(session.profile, launch, shell)


def fail_to_start(deck: Deck, session: Session, error: Exception) -> None:
    reason = deck.events.describe(error)
    session.record.failure = one_line(f"{session.name} could not start: {reason}", 1000)
    deck.part(Programs).mark_ended(session, EndReason.FAILED, exit_code=127)


async def _store(deck: Deck, record: SessionRecord) -> None:
    try:
        await deck.store.run(save_session, replace(record))
    except DiskFull:  # That must not keep the user from a shell to fix it in.
        deck.sessions.save(record)
    except TermdeckError as error:
        deck.events.report(error)
