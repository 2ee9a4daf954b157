"""Run a session's program again, or start a copy of its conversation."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace

from termdeck.agents.launch import Launch
from termdeck.agents.profile import Profile
from termdeck.agents.rerun_command import without_folder
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.environment import Environments
from termdeck.deck.events import Changed, Message
from termdeck.deck.hangup import what_lives_on
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.replay import replay
from termdeck.deck.restore.elsewhere import refuse_if_open
from termdeck.deck.restore.folders import nearest_folder
from termdeck.deck.restore.lineage import continuation
from termdeck.deck.restore.relocation import folder_instead, relocate_for, surviving_folder
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended, StateChanged
from termdeck.deck.tabs import Viewpoint

RESTARTED = "restarted"
WOKEN = "woken"
_REFUSAL_SECONDS = 60


@dataclass(frozen=True)
class TypedAgentDue:
    """A shell has been restarted, and the agent that had been typed into it should follow."""

    session: Session
    profile: Profile
    launch: Launch


class ResumesUnderWay(dict[str, asyncio.Task[Session]]):
    """By session. A second request, such as a second Enter, joins the first."""

    def __init__(self, _deck: Deck) -> None:
        super().__init__()


async def resume(
    deck: Deck,
    record: SessionRecord,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    fresh: bool = False,
    notice: Callable[[str], None] = lambda _: None,
    cwd: str | None = None,
) -> Session:
    """Reopen a closed session, or restart an open one in place.

    `notice` is told what its last program has left running.
    """
    if record.worker and not record.conversation:
        raise TermdeckError(f"{record.name} is a plan's; `termdeck plan retry` runs a step again")
    resuming = deck.part(ResumesUnderWay)
    if record.id not in resuming:
        work = _resume(deck, record, env, viewpoint, fresh, notice, cwd)
        resuming[record.id] = asyncio.create_task(work)
        resuming[record.id].add_done_callback(lambda _: resuming.pop(record.id))
    # Shielded: typed in the session itself, this ends its own caller halfway.
    return await asyncio.shield(resuming[record.id])


async def _resume(
    deck: Deck,
    record: SessionRecord,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    fresh: bool,
    notice: Callable[[str], None],
    cwd: str | None,
) -> Session:
    profile = deck.profiles.get(record.agent)
    if profile and profile.resume and record.conversation and not fresh:
        # This is checked again at the start. Checking first as well means that a refusal opens no
        # pane and ends no program.
        await refuse_if_open(deck, profile, record.conversation, record.log_home, record.id)
    session = deck.sessions.open.get(record.id)
    if session is None:
        session = lifecycle.reopen(deck, record)
        place(deck, session, viewpoint, Placement())
        await replay(deck, session)
        size_for_pane(deck, session, viewpoint)
    was_running = session.program is not None
    await lifecycle.kill(deck, [session])
    if was_running and (left := await what_lives_on(deck, [record])):
        notice(left)
    await relaunch(deck, session, env, fresh, cwd)
    return session


async def relaunch(
    deck: Deck,
    session: Session,
    env: Mapping[str, str],
    fresh: bool = False,
    cwd: str | None = None,
    word: str = RESTARTED,
) -> None:
    """Start a session that has no program. `env` gives what its own environment lacks.

    `word` goes in the divider above its output.
    """
    record = session.record
    if record.closed:
        return
    lifecycle.expect_restart(deck, session)
    await session.restored.wait()
    launch = Launch(record.command, record.model, record.permission)
    typed, before = record.with_typed_agent(), record.cwd
    deck.part(Environments).refill(typed, env)
    if session.is_agent:
        try:
            launch, record.cwd = await _onward(deck, record, session.profile, fresh, cwd)
        except Exception as error:
            lifecycle.fail(deck, session, error)
            return
    elif session.is_shell:
        folder = cwd or await surviving_folder(deck, typed.cwd)
        record.cwd = folder or await asyncio.to_thread(nearest_folder, typed.cwd)
    else:  # A command that was meant for one folder could do harm in another.
        record.cwd = cwd or before
    has_moved = record.cwd != before and (bool(cwd) or session.is_agent)
    if has_moved:
        record.project = ""
        record.command = without_folder(session.profile, record.command)
    note = f"{word} in {record.cwd}" if has_moved else word
    await lifecycle.start(deck, session, launch, note, env.get("PATH", ""))
    session.notice = word if session.program else ""
    deck.events.emit(Changed((session.id,)))
    if launch.resume and not record.failure:
        deck.events.spawn(_explain_refusal(deck, session, launch.resume, word))
    if typed is not record and session.program and (profile := deck.profiles.get(typed.agent)):
        try:
            launch, _ = await _onward(deck, typed, profile, fresh, cwd)
        except TermdeckError as error:
            deck.events.emit(
                Message(f"{record.label} has not resumed its agent: {error}", error=True)
            )
        else:
            deck.events.emit(TypedAgentDue(session, profile, launch))


async def _onward(
    deck: Deck, record: SessionRecord, profile: Profile, fresh: bool, cwd: str | None
) -> tuple[Launch, str]:
    """How its agent goes on, and in which folder."""
    launch = await continuation(record, profile, fresh)
    if launch.resume:
        await refuse_if_open(deck, profile, launch.resume, record.log_home, record.id)
    env = deck.part(Environments).whole(record.id)
    return await _in_folder(deck, record, profile, launch, cwd, env)


async def _in_folder(
    deck: Deck,
    record: SessionRecord,
    profile: Profile,
    launch: Launch,
    cwd: str | None,
    env: Mapping[str, str],
) -> tuple[Launch, str]:
    cure = f"termdeck resume {record.id}"
    folder = cwd or await folder_instead(deck, record.cwd, record.name, cure)
    if folder == record.cwd:
        return launch, folder
    if not record.image:  # A container does that inside, as it starts.
        await relocate_for(profile, launch, folder, {**env, **record.log_home})
    return replace(launch, command=without_folder(profile, launch.command)), folder


async def _explain_refusal(deck: Deck, session: Session, conversation: str, word: str) -> None:
    """An agent that fails at once, before any turn, could not open the conversation."""
    record, program = session.record, session.program

    def decided() -> bool:
        return session.program is not program or session.state is State.WORKING

    async with move_on_after(_REFUSAL_SECONDS):
        await deck.events.until(decided, StateChanged, Ended)
    if record.end_reason is EndReason.FAILED and (record.exit_code or 0) <= 128:
        shown = "\n".join(session.terminal.text_rows()).rpartition(f"── {word} ")[2]
        said = (
            one_line(shown.removeprefix(f"in {record.cwd} ").lstrip("─"), 400)
            or f"exit {record.exit_code}"
        )
        record.conversation = conversation
        failure = (
            f"{record.name} could not resume conversation {conversation} ({said}); "
            f"`termdeck resume {record.id}` tries again, and with --fresh starts a new one"
        )
        session.notice = "could not resume"
        lifecycle.explain_failure(deck, session, failure)
        deck.events.emit(Message(failure, error=True))


async def fork(
    deck: Deck,
    source: SessionRecord,
    env: Mapping[str, str],
    viewpoint: Viewpoint,
    name: str | None = None,
    focus: bool = True,
    cwd: str | None = None,
) -> Session:
    """Open a copy of the source's conversation in a new pane, with the same flags."""
    source = source.with_typed_agent()
    profile = deck.profiles.get(source.agent)
    if profile is None or not profile.fork:
        raise TermdeckError(f"{source.name} runs no agent that can fork a conversation")
    onward = await continuation(source, profile)
    parent = onward.resume or onward.fork
    if parent is None:
        raise TermdeckError(f"{source.name} has no conversation yet; prompt it, or start a new one")
    launch = replace(onward, resume=None, fork=parent)
    env = deck.part(Environments).of(source, env)
    launch, cwd = await _in_folder(deck, source, profile, launch, cwd, env)
    wanted = NewSession(cwd, env, profile.name, name, launch, source.image)
    session = lifecycle.create(deck, wanted)
    if not name:
        session.record.name = deck.sessions.free_name(f"{source.name}-fork")
        session.record.named = source.named
    place(deck, session, viewpoint, Placement(beside=source.id, focus=focus))
    size_for_pane(deck, session, viewpoint)
    await lifecycle.start(deck, session, launch)
    return session
