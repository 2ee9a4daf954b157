import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from termdeck.agents.launch import Launch
from termdeck.commands.context import Context
from termdeck.config.sections.general import General
from termdeck.core.errors import TermdeckError, TimedOut, UsageError
from termdeck.core.keys import normalise_key
from termdeck.core.secrets import masked
from termdeck.core.session import Image, SessionRecord, State
from termdeck.deck import lifecycle
from termdeck.deck.containers.removals import Removals
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.facts import Facts
from termdeck.deck.hangup import end_all_processes, what_lives_on
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.listening import ListeningPorts
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.deck.replay import blank_session, replay
from termdeck.deck.session import Session
from termdeck.deck.session_events import StateChanged, TakenOver
from termdeck.deck.tab_names import TabNames
from termdeck.deck.worktrees import new_worktree
from termdeck.inbox.answers import first_request
from termdeck.machines.machines import Machines
from termdeck.prompts.queue import PromptQueue, QueueChanged
from termdeck.sleep.waking import Waking
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.keyboard import key_named
from termdeck.turns.progress import Progress
from termdeck.turns.usage import UsageMeter

SIZE_LIMIT = 1000
_LINES_A_TURN = 200
_WORDS_IN_A_BRANCH = 4
_FACTS_SECONDS = 0.5
"""How long `ls` waits for a log or a branch that is being read."""


async def new(
    context: Context,
    name: str | None,
    cwd: str | None,
    agent: str | None,
    model: str | None,
    prompt: str | None,
    permission: str | None,
    fallback_agent: str | None,
    worktree: bool,
    docker: str | None,
    preserve_anthropic_api_key: bool,
    size: str | None,
    split: Literal["right", "down"] | None,
    tab: bool,
    no_focus: bool,
    command: list[str],
) -> str:
    if split and tab:
        raise UsageError("give --split or --tab, not both")
    if docker is not None or preserve_anthropic_api_key:
        from termdeck.deck.containers.wrapping import check_choice

        check_choice(docker, preserve_anthropic_api_key)
    deck, viewpoint = context.deck, context.viewpoint
    wanted_size = _size(size) if size else None
    folder = context.path(cwd or ".")
    launch = Launch(command, model, permission, prompt)
    if not (agent or command) and (prompt or model or worktree):
        agent = await _default_agent(context, folder)
    image = Image(docker, preserve_anthropic_api_key) if docker else None
    wanted = NewSession(folder, context.env, agent, name, launch, image)
    fallback = ""
    if fallback_agent is not None:
        from termdeck.handoff.starting import checked_fallback

        fallback = await checked_fallback(deck, wanted, fallback_agent)
    if len(deck.tabs) and (viewpoint.one_project or not split):
        await deck.part(Projects).meet(folder)
    if worktree:
        session = await _in_worktree(deck, wanted)
    else:
        session = lifecycle.create(deck, wanted)
    session.record.fallback_agent = fallback
    focus = not no_focus and not context.in_pane
    place(deck, session, viewpoint, Placement(split, tab, context.pane, focus, prompt or ""))
    if wanted_size:
        deck.sessions.resize(session, *wanted_size)
    else:
        size_for_pane(deck, session, viewpoint)
    await lifecycle.start(deck, session, launch)
    if session.record.failure:
        context.progress(session.id)
        raise TermdeckError(session.record.failure)
    return session.id


async def _default_agent(context: Context, folder: str) -> str | None:
    settings = await settings_for(context.deck, context.env)
    own = await context.deck.part(Projects).settings_at(folder, settings, context.env)
    return own.default_agent or settings[General].default_agent or None


async def _in_worktree(deck: Deck, wanted: NewSession) -> Session:
    words = " ".join(masked(wanted.launch.prompt or "").split()[:_WORDS_IN_A_BRANCH])
    stem = wanted.name or words or wanted.agent or "work"
    async with new_worktree(deck, wanted.env, wanted.cwd, stem, carry=False) as folder:
        return lifecycle.create(deck, replace(wanted, cwd=folder))


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if not match or not all(1 <= int(number) <= SIZE_LIMIT for number in match.groups()):
        raise UsageError(f"--size takes COLSxROWS, such as 120x40, each from 1 to {SIZE_LIMIT}")
    return int(match[1]), int(match[2])


async def ls(context: Context, all: bool) -> list[dict[str, object]]:
    await context.deck.part(ListeningPorts).refresh()
    with suppress(TimeoutError):
        await asyncio.wait_for(context.deck.part(Progress).settled(), _FACTS_SECONDS)
    records = context.deck.sessions.records.values()
    own = [record for record in records if all or not record.closed]
    if context.alone or not context.deck.part(Machines).replicas:
        return _describe_all(context.deck, own)
    remote = context.deck.sessions.remote.values()
    stale = {one.id for one in remote if one.offline}
    rows = _describe_all(context.deck, [*own, *(one.record for one in remote)])
    return [row | {"stale": row["id"] in stale} for row in rows]


def describe(deck: Deck, record: SessionRecord) -> dict[str, object]:
    return _describe_all(deck, [record])[0]


def _describe_all(deck: Deck, records: Iterable[SessionRecord]) -> list[dict[str, object]]:
    tabs = {pane: number for number, tab in enumerate(deck.tabs, 1) for pane in tab.panes}
    focused = deck.tabs.focused(deck.tabs.viewpoint)
    return [_fields(deck, one, tabs.get(one.id), one.id == focused) for one in records]


def _fields(deck: Deck, record: SessionRecord, tab: int | None, focused: bool) -> dict[str, object]:
    session = deck.sessions.everywhere.get(record.id)
    machine = session.machine if session else ""
    facts = session.facts if session else Facts(prompt=record.task)
    figures = deck.part(UsageMeter).of(record.id)
    return {
        "id": record.id,
        "name": record.name,
        "label": deck.sessions.label(record.id),
        "title": (session.caption or session.title) if session else "",
        "agent": session.profile.name if session else record.agent,
        "state": session.state if session else State.EXITED,
        "state_since": session.state_since if session else record.ended_at,
        "unseen": bool(session and session.unseen),
        "attention": session.attention if session else None,
        "resets_at": session.resets_at if session else None,
        "at_reset": facts.at_reset,
        "handed_from": record.handed_from.session if record.handed_from else None,
        "task": facts.prompt or None,
        "activity": (session and session.trouble) or facts.activity or None,
        "queued": facts.queued,
        "branch": facts.branch or None,
        "worktree": facts.worktree or None,
        "added": facts.added,
        "removed": facts.removed,
        "cost_usd": figures.cost_usd,
        "cost": figures.cost_text or None,
        "context": figures.context.as_json(),
        "ports": list(session.ports) if session else [],
        "asleep": bool(session and session.asleep),
        "machine": machine or None,
        "pid": session.pid if session else None,
        "cwd": session.path_there(record.cwd) if session else record.cwd,
        "image": record.image.name if record.image else None,
        "project": record.project or None,
        "conversation": record.conversation,
        "exit_code": record.exit_code,
        "end_reason": record.end_reason,
        "failure": record.failure or None,
        "closed": record.closed,
        "tab": tab,
        "focused": focused,
        "size": [record.columns, record.lines],
        "created_at": record.created_at,
    }


async def rename(context: Context, session: str, name: str) -> None:
    sessions = context.deck.sessions
    record = sessions.record(session)
    before = record.name
    record.name, record.named = sessions.checked_name(name, record), True
    sessions.save(record)
    context.deck.part(TabNames).follow_rename(record, before)


async def kill(context: Context, session: str) -> None:
    deck, found = context.deck, context.deck.sessions.find(session)
    # Shielded: a command typed in the session itself loses its caller halfway.
    await asyncio.shield(lifecycle.kill(deck, [found]))
    await _tidy_up(context, found.record)


async def close(context: Context, session: str, all_processes: bool) -> None:
    deck, record = context.deck, context.deck.sessions.record(session)

    async def closed() -> None:
        if found := deck.sessions.open.get(record.id):
            await lifecycle.close(deck, found, all_processes)
        elif all_processes:
            await end_all_processes(deck, [record])

    await asyncio.shield(closed())
    await _tidy_up(context, record)


async def _tidy_up(context: Context, record: SessionRecord) -> None:
    await context.deck.part(Removals).finished()
    if left := await what_lives_on(context.deck, [record]):
        context.notice(left)


async def take_over(context: Context, session: str) -> None:
    found = context.deck.sessions.running(session)
    if found.guarded:
        found.guarded = False
        context.deck.events.emit(TakenOver(found))
        context.deck.events.emit(Changed())


async def send(
    context: Context, session: str, text: str | None, enter: bool, key: list[str]
) -> None:
    if text is None and not enter and not key:
        raise UsageError("nothing to send; give some text, --key or --enter")
    try:
        keys = [key_named(normalise_key(name)) for name in ([*key, "enter"] if enter else key)]
    except TermdeckError as error:
        raise UsageError(str(error)) from error
    found = context.deck.sessions.running(session)
    await found.restored.wait()
    typed = [text.encode(errors="surrogateescape")] if text else []
    context.deck.sessions.enter(found, *typed, *keys)
    await context.deck.part(Waking).woken(found)
    if found.held_input:
        context.notice(f"{found.name} shows a dialog, so the keys wait until that is answered")


async def capture(context: Context, session: str, scrollback: bool) -> dict[str, object]:
    deck = context.deck
    record = deck.sessions.record(session)
    found = deck.sessions.open.get(record.id)
    if found is None:
        found = blank_session(deck, record)
        await replay(deck, found)
    await found.restored.wait()
    terminal = found.terminal
    rows, cursor = terminal.text_rows(), terminal.screen.cursor
    if record.failure and not any(rows):
        rows[0] = record.failure
    result = {"rows": rows, "cursor": [min(cursor.x, terminal.screen.columns - 1), cursor.y]}
    if scrollback:
        above = await _scrolled_off(terminal)
        return {**result, "rows": above + rows, "scrollback_lines": len(above)}
    return dict(result)


async def _scrolled_off(terminal: Terminal) -> list[str]:
    """From a copy: the program goes on printing while a long scrollback is read."""
    still = Terminal.from_snapshot(terminal.snapshot(), terminal.screen.history.limit)
    lines = []
    for number in range(still.first_line, still.top_line):
        lines.append(still.text(still.line(number)))
        if len(lines) % _LINES_A_TURN == 0:
            await asyncio.sleep(0)
    return lines


def check_timeout(timeout: float | None) -> None:
    if timeout is not None and timeout < 0:
        raise UsageError("--timeout takes 0 seconds or more; leave it out to wait without end")


async def wait(context: Context, session: str, state: list[str], timeout: float | None) -> str:
    check_timeout(timeout)
    deck = context.deck
    record = deck.sessions.record(session)
    found = deck.sessions.open.get(record.id)
    waking = deck.part(Waking)
    if found:
        waking.wake(found)
    queue = deck.part(PromptQueue)
    passed: list[State] = []

    def note(session_id: str) -> None:
        """So that a state held for an instant still counts."""
        if session_id != record.id:
            return
        now = found.state if found else State.EXITED
        # A script that has just given a prompt waits for that turn, not for the pause before it.
        if not (now is State.IDLE and queue.is_about_to_send(record.id)):
            passed.append(now)

    note(record.id)
    events, wanted = deck.events, {*state, State.EXITED}
    try:
        with (
            events.listening(StateChanged, lambda change: note(change.session.id)),
            events.listening(QueueChanged, lambda change: note(change.session_id)),
        ):
            async with asyncio.timeout(timeout):
                if found and State.STARTING not in state and State.EXITED not in state:
                    await waking.woken(found)
                await events.until(lambda: wanted & {*passed}, StateChanged, QueueChanged)
    except TimeoutError:
        last = found.state if found else State.EXITED
        queued = ", with a prompt in its queue," if queue.is_about_to_send(record.id) else ""
        raise TimedOut(f"{record.name} is still {last}{queued} after {timeout:g} s") from None
    if reached := next((one for one in passed if one in state), None):
        if found and reached is State.BLOCKED:
            await first_request(deck, found)  # The caller will look for it in the inbox next.
        return reached
    raise TermdeckError(f"{record.name} exited without being {' or '.join(state)}")
