"""Run a session's program again, or start a copy of its conversation."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from termdeck.agents.launch import Launch
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.ending import kill
from termdeck.deck.events import Changed, Message
from termdeck.deck.launcher import NewSession, create_session, fail_to_start, start_program
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.replay import open_session, replay
from termdeck.deck.restore.environments import Environments
from termdeck.deck.restore.folders import nearest_folder
from termdeck.deck.restore.guests import Guests
from termdeck.deck.restore.lineage import Lineage
from termdeck.deck.session import Ended, Session, StateChanged
from termdeck.deck.tabs import Viewpoint

RESTARTED = "restarted"


class _Resuming(dict[str, asyncio.Task[Session]]):
    """By session. A second request, such as a second Enter, joins the first."""

    def __init__(self, _deck: Deck) -> None:
        super().__init__()


async def resume(
    deck: Deck,
    record: SessionRecord,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    fresh: bool = False,
) -> Session:
    """Reopen a closed session, or restart an open one in place."""
    resuming = deck.part(_Resuming)
    if record.id not in resuming:
        resuming[record.id] = asyncio.create_task(_resume(deck, record, env, viewpoint, fresh))
        resuming[record.id].add_done_callback(lambda _: resuming.pop(record.id))
    # Shielded: typed in the session itself, this ends its own caller halfway.
    return await asyncio.shield(resuming[record.id])


async def _resume(
    deck: Deck, record: SessionRecord, env: Mapping[str, str], viewpoint: Viewpoint, fresh: bool
) -> Session:
    session = deck.sessions.open.get(record.id)
    if session is None:
        record.name, record.closed = deck.sessions.free_name(record.name), False
        session = open_session(deck, record)
        place(deck, session, viewpoint, Placement())
        await replay(deck, session)
        size_for_pane(deck, session, viewpoint)
    await kill(deck, [session])
    await relaunch(deck, session, env, fresh)
    return session


async def relaunch(
    deck: Deck, session: Session, env: Mapping[str, str], fresh: bool = False
) -> None:
    """Start a session that has no program. `env` gives what its own environment lacks."""
    record = session.record
    if record.closed:
        return
    deck.sessions.set_state(session, State.STARTING)
    await session.restored.wait()
    launch = Launch(record.command, record.model, record.permission)
    guest = deck.part(Guests).as_record(record)
    if session.is_agent:
        try:
            launch = await deck.part(Lineage).continuation(record, session.profile, fresh)
        except Exception as error:
            fail_to_start(deck, session, error)
            return
    elif session.is_shell:
        record.cwd = await asyncio.to_thread(nearest_folder, guest.cwd)
    whole = deck.part(Environments).of(guest, env)
    await start_program(deck, session, launch, whole, RESTARTED, env.get("PATH", ""))
    session.notice = RESTARTED if session.program else ""
    deck.events.emit(Changed())
    if launch.fork:
        deck.part(Lineage).note_fork(record, launch.fork)
    if launch.resume and not record.failure:
        deck.events.spawn(_explain_refusal(deck, session))
    if guest is not record and session.program and (profile := deck.profiles.get(guest.agent)):
        onward = await deck.part(Lineage).continuation(guest, profile, fresh)
        deck.events.spawn(deck.part(Guests).bring_back(session, profile, onward))


async def _explain_refusal(deck: Deck, session: Session) -> None:
    """An agent that exits before it was ever ready could not open the conversation."""
    record, launch = session.record, session.record.launches
    unready = (State.STARTING, State.UNKNOWN)
    await deck.events.until(lambda: session.state not in unready, StateChanged, Ended)
    signalled = (record.exit_code or 0) > 128
    if record.launches == launch and record.end_reason is EndReason.FAILED and not signalled:
        rows = [
            row for row in session.terminal.text_rows() if row.strip(" ─") not in ("", RESTARTED)
        ]
        said = f" ({one_line(rows[-1])})" if rows else ""
        record.failure = (
            f"{record.name} could not resume conversation {record.conversation}{said}; "
            f"`termdeck resume {record.id}` tries again, and with --fresh starts a new one"
        )
        session.notice = "could not resume"
        deck.sessions.save(record)
        deck.events.emit(Message(record.failure, error=True))


async def fork(
    deck: Deck,
    source: SessionRecord,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    name: str | None = None,
    focus: bool = True,
) -> Session:
    """Open a copy of the source's conversation in a new pane, with the same flags."""
    source = deck.part(Guests).as_record(source)
    profile = deck.profiles.get(source.agent)
    if profile is None or not profile.fork:
        raise TermdeckError(f"{source.name} runs no agent that can fork a conversation")
    onward = await deck.part(Lineage).continuation(source, profile)
    parent = onward.resume or onward.fork
    if parent is None:
        raise TermdeckError(f"{source.name} has no conversation yet; prompt it, or start a new one")
    launch = replace(onward, resume=None, fork=parent)
    env = deck.part(Environments).of(source, env)
    session = create_session(deck, NewSession(source.cwd, env, profile.name, name, launch))
    if not name:
        session.record.name = deck.sessions.free_name(f"{source.name}-fork")
        session.record.named = source.named
    place(deck, session, viewpoint, Placement(beside=source.id, focus=focus))
    size_for_pane(deck, session, viewpoint)
    await start_program(deck, session, launch, env)
    deck.part(Lineage).note_fork(session.record, parent)
    return session
