"""Pick up where the last server, or the last keeper, left off."""

import asyncio
import os
from collections.abc import Sequence

from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.daemon import python_module
from termdeck.core.dataclass import dataclass
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Changed, Message
from termdeck.deck.popups import Popups
from termdeck.deck.programs import KeeperLost, Programs
from termdeck.deck.replay import replay
from termdeck.deck.restore.login import LoginEnvironment
from termdeck.deck.resume import relaunch
from termdeck.deck.session import Session, Stage
from termdeck.deck.session_events import Ended, Started
from termdeck.deck.tab_names import TabNames
from termdeck.keeper.link import KeeperError
from termdeck.store.documents import LAYOUT_DOCUMENT, load_document, save_document
from termdeck.store.sessions import load_sessions

_PATIENCE_SECONDS = 1.0
"""How long the first client waits for the screens; a long replay goes on behind it."""
_KEEPER_DOCUMENT = "keeper"


@dataclass(frozen=True)
class Recovered:
    """The sessions are open and their kept programs known. None has been restarted yet."""


async def recover(deck: Deck, keeper_starting: int | None) -> None:
    for record in await deck.store.run(load_sessions):
        deck.sessions.records[record.id] = record
        if not record.closed:
            lifecycle.open_record(deck, record)
    if document := await deck.store.run(load_document, LAYOUT_DOCUMENT):
        deck.tabs.load(document)
    last_keeper = await deck.store.run(load_document, _KEEPER_DOCUMENT)
    deck.events.listen(KeeperLost, lambda _: deck.events.spawn(_replace_keeper(deck)))
    await _reach_keeper(deck, keeper_starting)
    for prepare in deck.before_panes:
        await prepare()
    _match_panes_to_sessions(deck)
    deck.events.emit(Recovered())
    rebooted = _keeper_identity(deck) != last_keeper
    cut_off = [
        session
        for session in deck.sessions
        if not session.is_alive
        and (not session.record.ended_at or (rebooted and session.record.interrupted))
    ]
    replays = [deck.events.spawn(_bring_back(deck, session)) for session in deck.sessions]
    replays += deck.part(Popups).recover()
    _restart(deck, cut_off)
    if replays:
        await asyncio.wait(replays, timeout=_PATIENCE_SECONDS)


async def _reach_keeper(deck: Deck, starting: int | None = None) -> None:
    try:
        await deck.keeper.connect(deck.part(Programs), starting)
    except (KeeperError, ConnectionError):
        # A dying keeper may take one last connection.
        await asyncio.sleep(0.1)
        await deck.keeper.connect(deck.part(Programs))
    deck.keeper.revive_with(python_module("termdeck.server"), os.environ)


def _keeper_identity(deck: Deck) -> str:
    """What tells this keeper from the last. After a reboot, the pid alone may be the same."""
    return f"{deck.keeper.pid}/{deck.paths.keeper_socket.stat().st_mtime_ns}"


def _match_panes_to_sessions(deck: Deck) -> None:
    """The last server may have died between storing a session and storing the layout."""
    panes = {pane for tab in deck.tabs for pane in tab.panes}
    for pane in panes - deck.sessions.everywhere.keys():
        deck.tabs.remove(pane)
    for session in deck.sessions.everywhere.values():
        if session.id not in panes:
            deck.tabs.add(session.id)
    deck.part(TabNames).settle()


async def _bring_back(deck: Deck, session: Session) -> None:
    kept = session.program
    if session.asleep:
        await deck.part(Environments).recall(session)
    await replay(deck, session)
    if kept and session.program is kept and kept.exit_code is None:
        session.notice = "kept running"
        deck.events.emit(Started(session, kept=True))


def _restart(deck: Deck, cut_off: Sequence[Session]) -> None:
    """Agents and shells start again. Another command might do harm twice, so it waits for a key."""
    resumes_agents = deck.settings[RestoreSettings].agents
    own = (session for session in cut_off if not session.guarded)  # Workers start afresh.
    returning = [s for s in own if s.is_shell or (s.is_agent and resumes_agents)]
    for session in cut_off:
        if session in returning:
            lifecycle.expect_restart(deck, session)
        else:
            deck.events.spawn(_leave_waiting(deck, session))
    deck.events.spawn(_relaunch_all(deck, returning, _keeper_identity(deck)))


async def _leave_waiting(deck: Deck, session: Session) -> None:
    await session.restored.wait()
    if not session.record.ended_at:
        lifecycle.lose(deck, session)
    session.notice = "interrupted"
    deck.events.emit(Changed())


async def _relaunch_all(deck: Deck, sessions: Sequence[Session], keeper: str) -> None:
    if sessions:
        from termdeck.deck.processes import end_orphaned_agents

        login = deck.events.spawn(deck.part(LoginEnvironment).get())
        # An agent that outlived its terminal would share the conversation with its successor.
        agents = {s.id: s.record.pid for s in sessions if s.is_agent and s.record.pid}
        await asyncio.to_thread(end_orphaned_agents, agents)

        async def start(session: Session) -> None:
            await session.restored.wait()
            if not session.record.ended_at:
                lifecycle.lose(deck, session, returning=True)
            await relaunch(deck, session, await login)

        await asyncio.wait([deck.events.spawn(start(session)) for session in sessions])
    # Only now: a server that dies halfway leaves the rest to the next one.
    deck.store.later(save_document, _KEEPER_DOCUMENT, keeper)


async def _replace_keeper(deck: Deck) -> None:
    told = f"the keeper died, and every program with it; see {deck.paths.keeper_log}"
    deck.events.emit(Message(told, error=True))
    await deck.events.until(lambda: not any(session.program for session in deck.sessions), Ended)
    await _reach_keeper(deck)
    _restart(deck, [s for s in deck.sessions if s.record.interrupted and s.stage is Stage.ENDED])
