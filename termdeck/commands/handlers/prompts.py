import asyncio
import os
import shlex
import time

from termdeck.commands.context import Context
from termdeck.commands.handlers.sessions import check_timeout
from termdeck.config.sections.limits import LimitSettings
from termdeck.core.clock import clock_text
from termdeck.core.errors import TermdeckError, TimedOut, UsageError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.facts import AtReset
from termdeck.deck.session import Session
from termdeck.deck.session_events import Ended
from termdeck.prompts.cut_off import CutOffTurns
from termdeck.prompts.images import check_image, with_images
from termdeck.prompts.limit_waits import LimitWaits, due_at
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueueChanged, QueuedPrompt

_OVER = (PromptStatus.FINISHED, PromptStatus.FAILED, PromptStatus.REMOVED)


async def prompt(
    context: Context,
    session: str,
    text: str,
    wait: bool,
    timeout: float | None,
    image: list[str],
    also: list[str],
    once: str | None,
) -> str:
    check_timeout(timeout)
    if paths := [os.path.normpath(os.path.join(context.cwd, one)) for one in image]:
        text = with_images(text, paths)
        for path in paths:
            await asyncio.to_thread(check_image, path)
    deck = context.deck
    queue = deck.part(PromptQueue)
    agents = list(dict.fromkeys(_agent(deck, word) for word in [session, *also]))
    if wait and any(agent.id == context.pane and agent.state is State.WORKING for agent in agents):
        raise UsageError("an agent that waits for its own next turn waits for ever; drop --wait")
    known = {agent: queue.keyed(agent.id, once) if once else None for agent in agents}
    for agent in agents:
        if not known[agent]:
            queue.check_room(agent.id)
    prompts = {agent: known[agent] or queue.add(agent.id, text, once or "") for agent in agents}

    def settled(agent: Session, one: QueuedPrompt) -> bool:
        if one.status is PromptStatus.QUEUED:
            return bool(one.problem) and (not wait or one.held or agent.state is State.EXITED)
        return one.status in _OVER or (one.status is PromptStatus.SUBMITTED and not wait)

    try:
        async with asyncio.timeout(timeout):
            await deck.events.until(
                lambda: all(settled(*pair) for pair in prompts.items()), QueueChanged, Ended
            )
    except TimeoutError:
        late = "; ".join(_fate(*pair) for pair in prompts.items() if not settled(*pair))
        raise TimedOut(f"after {timeout:g} s, {late}") from None
    return _report(context, prompts, wait)


def _agent(deck: Deck, word: str) -> Session:
    session = deck.sessions.find(word)
    if not session.is_agent:
        raise TermdeckError(f"{session.name} runs no agent; `termdeck send` types into it")
    return session if session.state is State.STARTING else deck.sessions.running(word)


def _report(context: Context, prompts: dict[Session, QueuedPrompt], wait: bool) -> str:
    done, failures, labelled = [], [], context.client is not None
    for agent, one in prompts.items():
        if one.status in (PromptStatus.FAILED, PromptStatus.REMOVED) or (wait and one.problem):
            failures.append(_fate(agent, one, labelled))
        elif not wait:
            done.append(_fate(agent, one, labelled) + _others_held(context.deck, agent, one))
        else:
            done.append(f"{agent.name}:\n{one.reply}" if len(prompts) > 1 else one.reply)
    report = ("\n\n" if wait else "\n").join(done)
    if failures:
        if done:
            context.progress(report)
        raise TermdeckError("; ".join(failures))
    return report


def _fate(agent: Session, one: QueuedPrompt, labelled: bool = False) -> str:
    """The deck shows a session's label, and a script knows it by its name."""
    name = agent.label if labelled else agent.name
    fate = {
        PromptStatus.QUEUED: "is queued for",
        PromptStatus.SENDING: "is being typed into",
        PromptStatus.FAILED: "was not submitted to",
        PromptStatus.REMOVED: "was taken out of the queue of",
    }.get(one.status, "was submitted to")
    if one.held:
        return f"prompt {one.id} is held for {name}: {one.problem}; {_resume_hint(agent)}"
    problem = f": {one.problem}" if one.problem else ""
    failed = one.status is PromptStatus.FAILED
    cure = f"; `termdeck queue retry {one.id}` tries again" if failed else ""
    return f"prompt {one.id} {fate} {name}{problem}{cure}"


def _others_held(deck: Deck, agent: Session, one: QueuedPrompt) -> str:
    held = deck.part(PromptQueue).held(agent.id)
    if one.held or not held:
        return ""
    count = "1 earlier prompt stays" if len(held) == 1 else f"{len(held)} earlier prompts stay"
    return f"; {count} held ({held[0].problem}); {_resume_hint(agent)}"


def _resume_hint(agent: Session) -> str:
    return f"`termdeck queue resume {shlex.quote(agent.name)}` lets the queue go on"


async def queue_list(context: Context, session: str | None) -> list[dict[str, object]]:
    sessions, queue = context.deck.sessions, context.deck.part(PromptQueue)
    return [
        {
            "id": one.id,
            "session": record.id,
            "name": record.name,
            "position": position,
            "status": one.status,
            "held": one.held,
            "problem": one.problem,
            "text": one.text,
        }
        for record in ([sessions.record(session)] if session else sessions.records.values())
        for position, one in enumerate(queue.waiting(record.id), 1)
    ]


async def queue_edit(context: Context, id: int, text: str) -> None:
    context.deck.part(PromptQueue).edit(id, text)


async def queue_remove(context: Context, id: int) -> None:
    context.deck.part(PromptQueue).remove(id)


async def queue_move(context: Context, id: int, position: int) -> None:
    context.deck.part(PromptQueue).move(id, position)


async def queue_resume(context: Context, session: str) -> str:
    record = context.deck.sessions.record(session)
    count = context.deck.part(PromptQueue).resume(record.id)
    if not count:
        return f"no prompt is held for {record.name}"
    return f"{'1 prompt goes' if count == 1 else f'{count} prompts go'} on to {record.name}"


async def queue_retry(context: Context, id: int) -> None:
    context.deck.part(PromptQueue).retry(id)


async def go_on(context: Context, session: str | None, cancel: bool) -> str:
    deck, told, lines = context.deck, [], []
    for one in [deck.sessions.find(session)] if session else deck.sessions:
        name = one.label if context.client else one.name
        if one.limit:
            deck.part(LimitWaits).choose(one, go_on=not cancel)
            lines.append(f"{name} {_fate_at_reset(deck, one)}")
        elif one.was_cut_off and not cancel:
            deck.part(CutOffTurns).go_on(one)
            told.append(name)
        elif session:
            raise TermdeckError(f"{name} is not limited{'' if cancel else ' or interrupted'}")
    lines = [f"told to go on: {', '.join(told)}", *lines] if told else lines
    return "; ".join(lines) or f"no agent is {'' if cancel else 'interrupted or '}limited"


def _fate_at_reset(deck: Deck, session: Session) -> str:
    if session.limit is None:
        return "has been told to go on"
    if session.facts.at_reset is AtReset.ITSELF:
        return "goes on by itself at the reset; Esc in its pane stops that"
    if session.facts.at_reset is None:
        return "will wait for you"
    due = clock_text(due_at(session.limit, deck.settings[LimitSettings]), time.time())
    unknown = "" if session.limit.resets_at else ", and again if it is still limited"
    return f"will be told to go on at {due}{unknown}"
