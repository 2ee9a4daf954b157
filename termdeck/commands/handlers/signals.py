import secrets
from dataclasses import asdict

from termdeck.commands.approving import check_may_approve
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.session import State
from termdeck.core.signal import ID_PREFIX, Signal, Takes
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.facts import Facts
from termdeck.inbox.answers import decide, first_request
from termdeck.inbox.signals import Signals
from termdeck.prompts.queue import PromptQueue
from termdeck.watch.watches import Watches


async def signals(context: Context, pending: bool) -> list[dict[str, object]]:
    inbox = context.deck.part(Signals)
    await inbox.loaded
    if context.alone:
        found = inbox.pending() if pending else inbox.recent()[::-1]
    else:
        found = inbox.pending_everywhere() if pending else inbox.recent_everywhere()[::-1]
    listed = [_described(context.deck, signal) for signal in found]
    await context.deck.store.flush()  # What a caller has been told of must outlive a crash.
    return listed


def _described(deck: Deck, signal: Signal) -> dict[str, object]:
    session = deck.sessions.everywhere.get(signal.session)
    record = session.record if session else deck.sessions.records.get(signal.session)
    facts = session.facts if session else Facts()
    return {
        **asdict(signal),
        "name": record.name if record else "",
        "machine": signal.machine or None,
        "label": signal.caption or deck.sessions.label(signal.session),
        "project": facts.project or None,
        "branch": facts.branch or None,
        "task": (signal.pending and facts.prompt) or None,
    }


async def approve(context: Context, request: str, always: bool) -> None:
    signal = await _signal_named(context, request)
    check_may_approve(context)
    await decide(context.deck, signal.id, "always" if always else "approve")


async def deny(context: Context, request: str, reason: str | None) -> str | None:
    deck, signal, reason = (
        context.deck,
        await _signal_named(context, request),
        (reason or "").strip(),
    )
    follows = bool(reason) and Takes.FOLLOW_UP in signal.takes
    if follows:
        deck.part(PromptQueue).check_room(signal.session)
    elif reason and Takes.DENIAL in signal.takes and Takes.REASON not in signal.takes:
        raise UsageError(f"{signal.id} takes no reason; nothing was sent")
    others = [one for one in deck.part(Signals).pending() if one.id in signal.also_denies]
    await decide(deck, signal.id, "deny", reason)
    if follows:
        deck.part(PromptQueue).add_first(signal.session, reason)
    return "\n".join(f"denied with it: {one.id} {one_line(one.text)}" for one in others) or None


async def answer(context: Context, request: str, text: str) -> None:
    signal = await _signal_named(context, request)
    if signal.tool:
        check_may_approve(context)
    await decide(context.deck, signal.id, "answer", text)


async def _signal_named(context: Context, word: str) -> Signal:
    inbox = context.deck.part(Signals)
    await inbox.loaded
    signal = inbox.get(word) or await _request_of_session(context.deck, word)
    if signal.session == context.pane:
        raise TermdeckError("a session cannot answer its own request; answer from another one")
    return signal


async def _request_of_session(deck: Deck, word: str) -> Signal:
    if word.startswith(ID_PREFIX) and all(one.name != word for one in deck.sessions):
        raise TermdeckError(f"no signal `{one_line(word)}`; `termdeck signals` lists them")
    record = deck.sessions.record(word)
    session = deck.sessions.open.get(record.id)
    if session and (signal := await first_request(deck, session)):
        return signal
    raise TermdeckError(
        f"{record.name} waits for nothing; `termdeck signals --pending` lists who does"
    )


async def explain(context: Context, session: str) -> dict[str, object]:
    deck = context.deck
    record = deck.sessions.record(session)
    watch = await deck.part(Watches).once_restored(record.id)
    if watch is None:
        found = deck.sessions.open.get(record.id)
        ending = record.failure or f"its program has ended ({record.end_reason})"
        waiting = "it is asleep" if found and found.asleep else "its program is starting"
        return {
            "state": found.state if found else State.EXITED,
            "source": "process",
            "reason": ending if record.ended_at else waiting,
            "agent": record.agent,
            "conversation": record.conversation,
        }
    return await watch.explain()


async def hook(context: Context, payload: str, id: str | None) -> object:
    from termdeck.agents.logs.fields import parse_object

    watch = await context.deck.part(Watches).once_restored(context.pane or "")
    if watch is None:
        return None
    return await watch.offers.hold_hook(parse_object(payload), id or secrets.token_hex(8))
