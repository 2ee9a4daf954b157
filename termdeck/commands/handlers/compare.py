import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.agents.catalogue import profile_named
from termdeck.agents.launch import Launch, invocation
from termdeck.commands.approving import check_may_approve
from termdeck.commands.context import Context
from termdeck.commands.handlers.landing import worktree_finish
from termdeck.commands.handlers.sessions import check_timeout
from termdeck.commands.handlers.worktrees import (
    WorktreeWouldLose,
    named,
    sessions_in,
    worktree_remove,
)
from termdeck.core.errors import TermdeckError, TimedOut, UsageError
from termdeck.core.secrets import masked
from termdeck.core.session import State
from termdeck.core.text import listed, numbered_names, one_line
from termdeck.deck import lifecycle
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended
from termdeck.deck.worktrees import new_worktree
from termdeck.plans.comparison.candidates import (
    Candidate,
    Comparisons,
    ComparisonStarted,
    is_checked_unasked,
)
from termdeck.turns.usage import UsageMeter
from termdeck.workspace.commits import uncommitted
from termdeck.workspace.root import workspace_root
from termdeck.workspace.worktrees.listing import count_and_name
from termdeck.workspace.worktrees.registry import NoSuchWorktree

MOST_CANDIDATES = 8
_STOPPED = (State.EXITED, State.ERROR)
_WORDS_IN_A_NAME = 3
_FILLER_LETTERS = 2
_LONGEST_NAME = 24
"""A branch's name is cut at 40, and must have room for the agent's."""


async def compare_start(
    context: Context,
    text: str,
    agent: list[str],
    name: str | None,
    cwd: str | None,
    permission: str | None,
) -> str:
    deck, comparisons = context.deck, context.deck.part(Comparisons)
    folder = context.path(cwd or ".")
    wanted = _wanted(context, folder, agent, Launch((), None, permission, text))
    if not await asyncio.to_thread(os.path.isdir, folder):
        raise TermdeckError(f"there is no folder {folder}")
    task = one_line(masked(text))
    long_words = [word for word in re.findall(r"\w+", task) if len(word) > _FILLER_LETTERS]
    name = _free_name(deck, name or " ".join(long_words[:_WORDS_IN_A_NAME]) or task)
    sessions: list[Session] = []
    problems = []
    for one in wanted:
        try:
            branch = f"{name}-{one.agent}"
            async with new_worktree(deck, context.env, folder, branch, carry=False) as inside:
                top = await asyncio.to_thread(workspace_root, Path(inside))
                session = lifecycle.create(deck, replace(one, cwd=inside))
        except TermdeckError as error:
            if not sessions:
                raise
            problems.append(f"{one.agent} did not start: {error}")
            continue
        comparisons.set(session.id, Candidate(name, str(top)))
        _place(context, session, sessions, task)
        sessions.append(session)
        await lifecycle.start(deck, session, one.launch)
        if session.record.failure:
            problems.append(f"{one.agent} did not start: {session.record.failure}")
    if all(session.record.failure for session in sessions):
        await _end(context, name, discard=False)
        raise TermdeckError("; ".join(problems))
    if left := await asyncio.to_thread(uncommitted, Path(folder)):
        files = count_and_name(left, "uncommitted file")
        problems.append(f"the agents start from your last commit, without your {files}")
    if not (is_checked_unasked(permission) or context.client):
        problems.append(f"`termdeck compare check {name}` runs the project's check on their work")
    if problems:
        context.notice("; ".join(problems))
    deck.events.emit(ComparisonStarted(name, context.client))
    return name


def _wanted(
    context: Context, folder: str, agents: Sequence[str], launch: Launch
) -> list[NewSession]:
    """A choice that one of the agents does not have is refused before any has started."""
    if not 2 <= len(agents) <= MOST_CANDIDATES:
        raise UsageError(f"a comparison takes 2 to {MOST_CANDIDATES} agents; give --agent for each")
    if not (launch.prompt or "").strip():
        raise UsageError("a comparison needs a prompt")
    wanted = []
    for word in agents:
        agent, _, model = word.partition(":")
        profile = profile_named(context.deck.profiles, agent)
        own = replace(launch, model=model or None)
        invocation(profile, own, "sh")
        wanted.append(NewSession(folder, context.env, profile.name, None, own))
    return wanted


def _free_name(deck: Deck, words: str) -> str:
    stem = "-".join(re.findall(r"\w+", one_line(words).lower()))[:_LONGEST_NAME].strip("-")
    stem = stem or "compare"
    taken = {one.comparison for one in deck.part(Comparisons).members().values()}
    return next(name for name in numbered_names(stem) if name not in taken)


def _place(context: Context, session: Session, earlier: Sequence[Session], task: str) -> None:
    """They share a tab of their own, as far as it has room."""
    deck = context.deck
    if earlier:
        placement = Placement(beside=earlier[-1].id, focus=False, prompt=task)
    else:
        placement = Placement(tab=True, focus=not context.in_pane, prompt=task)
    place(deck, session, context.viewpoint, placement)
    size_for_pane(deck, session, context.viewpoint)


def _open_names(deck: Deck) -> list[str]:
    members = deck.part(Comparisons).members().items()
    return list(dict.fromkeys(one.comparison for id, one in members if id in deck.sessions.open))


def _named(deck: Deck, word: str | None) -> str:
    comparisons, names = deck.part(Comparisons), _open_names(deck)
    if word is None and len(names) == 1:
        return names[0]
    if word is None and names:
        raise UsageError(f"there are several comparisons; name one of {listed(names)}")
    if word and comparisons.members(word):
        return word
    with suppress(TermdeckError):
        if word and (candidate := comparisons.of(deck.sessions.record(word).id)):
            return candidate.comparison
    cure = f"there is {listed(names)}" if names else "`termdeck compare start` begins one"
    what = f"no comparison has the name or session `{one_line(word)}`" if word else "none is open"
    raise TermdeckError(f"{what}; {cure}")


async def compare_list(
    context: Context, comparison: str | None, wait: bool, timeout: float | None
) -> list[dict[str, object]]:
    check_timeout(timeout)
    deck, comparisons = context.deck, context.deck.part(Comparisons)
    names = [_named(deck, comparison)] if comparison else _open_names(deck)

    def candidates() -> list[tuple[Session, Candidate]]:
        sessions = (one for name in names for one in comparisons.sessions(name))
        return [(one, found) for one in sessions if (found := comparisons.of(one.id))]

    def late() -> list[str]:
        return [
            one.name
            for one, found in candidates()
            if found.check == "running" or not (found.at_rest or one.state in _STOPPED)
        ]

    try:
        async with asyncio.timeout(timeout):
            await deck.events.until(lambda: not (wait and late()), Changed, Ended, Closed)
    except TimeoutError:
        raise TimedOut(f"after {timeout:g} s, these are not done: {listed(late())}") from None
    for session, _ in candidates():
        with suppress(TermdeckError):  # One whose worktree is damaged must not hide the others.
            await comparisons.measure(session.id)
    if names:
        await deck.part(UsageMeter).refresh()
    return [_describe(deck, *pair) for pair in candidates()]


def _describe(deck: Deck, session: Session, candidate: Candidate) -> dict[str, object]:
    figures = deck.part(UsageMeter).of(session.id)
    return {
        "comparison": candidate.comparison,
        "id": session.id,
        "name": session.name,
        "agent": session.profile.name,
        "model": session.record.model,
        "state": session.state,
        "worktree": candidate.worktree,
        "files": candidate.files,
        "added": candidate.added,
        "removed": candidate.removed,
        "check": candidate.check or None,
        "failure": candidate.failure or session.record.failure or None,
        "tokens": figures.tokens,
        "cost": figures.cost_text or None,
        "cost_usd": figures.cost_usd,
    }


async def compare_check(context: Context, comparison: str | None) -> str:
    check_may_approve(context)
    comparisons = context.deck.part(Comparisons)
    name = _named(context.deck, comparison)
    for session in comparisons.sessions(name):
        comparisons.check(session.id)
    return f"checking {name}"


async def compare_pick(
    context: Context, session: str, squash: bool, message: str | None, no_check: bool, discard: bool
) -> str:
    check_may_approve(context)
    found = context.deck.sessions.record(session)
    if (candidate := context.deck.part(Comparisons).of(found.id)) is None:
        raise TermdeckError(f"{found.name} is in no comparison; `termdeck compare list` lists them")
    if not (await asyncio.to_thread(_has_changes, context, candidate.worktree)):
        raise TermdeckError(f"{found.name} has changed nothing, so there is nothing to land")

    async def pick() -> str:
        way = {"squash": squash, "no_check": no_check}
        landed = await worktree_finish(
            context, candidate.worktree, not squash, None, message, False, **way
        )
        return "; ".join([landed, *await _end(context, candidate.comparison, discard)])

    # Typed in one of the comparison's own panes, this ends its caller halfway.
    return await (asyncio.shield(pick()) if context.pane else pick())


def _has_changes(context: Context, worktree: str) -> bool:
    from termdeck.plans.comparison.checking import changes_in

    return changes_in(context.paths, worktree).files > 0


async def compare_end(context: Context, comparison: str | None, discard: bool) -> str:
    if discard:
        check_may_approve(context)
    name = _named(context.deck, comparison)
    return "; ".join(await asyncio.shield(_end(context, name, discard))) or f"ended {name}"


async def _end(context: Context, name: str, discard: bool) -> list[str]:
    """What became of each candidate. One that cannot be put away stays as it is."""
    deck, comparisons, told = context.deck, context.deck.part(Comparisons), []
    for id, candidate in comparisons.members(name).items():
        try:
            with suppress(NoSuchWorktree):
                linked = await asyncio.to_thread(named, context, candidate.worktree)
                for session in await sessions_in(context, linked) if discard else ():
                    await lifecycle.close(deck, session)
                told.append(await _put_away(context, id, candidate, discard))
            comparisons.set(id, None)
        except TermdeckError as error:
            told.append(f"left {Path(candidate.worktree).name} as it is: {error}")
    return told


async def _put_away(context: Context, id: str, candidate: Candidate, discard: bool) -> str:
    try:
        return await worktree_remove(context, candidate.worktree, None)
    except WorktreeWouldLose as loss:
        if discard:
            return await worktree_remove(context, candidate.worktree, loss.code)
    # Nothing lands, so a hook has no reason to keep this work from being saved.
    way = {"keep": True, "no_hooks": True}
    record = context.deck.sessions.records.get(id)
    message = record.topic if record else None
    return await worktree_finish(context, candidate.worktree, False, None, message, False, **way)
