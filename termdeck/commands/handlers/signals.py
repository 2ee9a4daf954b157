from dataclasses import asdict

from termdeck.agents.verdict import trouble_named
from termdeck.commands.approving import check_may_approve
from termdeck.commands.context import Context
from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.signal import ID_PREFIX, Signal
from termdeck.core.text import one_line
from termdeck.deck.answers import decide
from termdeck.deck.deck import Deck
from termdeck.deck.signals import Decision, Signals
from termdeck.deck.watch.watches import Watches


async def signals(context: Context, pending: bool) -> list[dict[str, object]]:
    inbox = context.deck.part(Signals)
    await inbox.loaded
    found = inbox.pending() if pending else reversed(inbox.recent())
    listed = [_described(context.deck, signal) for signal in found]
    await context.deck.store.flush()  # What a caller has been told of must outlive a crash.
    return listed


def _described(deck: Deck, signal: Signal) -> dict[str, object]:
    record = deck.sessions.records.get(signal.session)
    return {**asdict(signal), "name": record.name if record else ""}


async def approve(context: Context, request: str, always: bool) -> None:
    await _decide(context, request, "always" if always else "approve")


async def deny(context: Context, request: str) -> None:
    await _decide(context, request, "deny")


async def answer(context: Context, request: str, text: str) -> None:
    await _decide(context, request, "answer", text)


async def _decide(context: Context, word: str, decision: Decision, text: str = "") -> None:
    deck = context.deck
    inbox = deck.part(Signals)
    await inbox.loaded
    signal = inbox.get(word) or _awaited(deck, word)
    if signal.session == context.pane:
        raise TermdeckError("a session cannot answer its own request; answer from another one")
    if decision in ("approve", "always") or (decision == "answer" and signal.tool):
        check_may_approve(context)
    await decide(deck, signal.id, decision, text)


def _awaited(deck: Deck, word: str) -> Signal:
    if word.startswith(ID_PREFIX) and all(one.name != word for one in deck.sessions):
        raise TermdeckError(f"no signal `{one_line(word)}`; `termdeck signals` lists them")
    record = deck.sessions.record(word)
    for signal in deck.part(Signals).pending():
        if signal.session == record.id:
            return signal
    raise TermdeckError(
        f"{record.name} waits for nothing; `termdeck signals --pending` lists who does"
    )


async def explain(context: Context, session: str) -> dict[str, object]:
    deck = context.deck
    record = deck.sessions.record(session)
    watch = deck.part(Watches).by_session.get(record.id)
    if watch is None:
        found = deck.sessions.open.get(record.id)
        ending = record.failure or f"its program has ended ({record.end_reason})"
        return {
            "state": found.state if found else State.EXITED,
            "source": "process",
            "reason": ending if record.ended_at else "its program is starting",
            "agent": record.agent,
            "conversation": record.conversation,
        }
    subject, signal = watch.subject, watch.asking.signal
    async with subject.lock:
        verdict, report, known = subject.verdict, subject.report, watch.identifying.known
    inferred = []
    if subject.session.is_agent and not subject.launched_agent:
        inferred.append("the agent, from the foreground job's command line")
    if verdict.source == "screen":
        inferred.append("the state, from the screen")
    if known and not known.exact:
        inferred.append(f"the conversation, from {known.source}")
    if signal and signal.source == "screen":
        inferred.append("the request, from the screen")
    troubled = verdict.state is State.ERROR or "retry" in verdict.message.lower()
    channel = "its event stream" if subject.streamed else "OSC 7501"
    return {
        "state": subject.session.state,
        "source": verdict.source,
        "reason": verdict.reason + (f" through {channel}" if verdict.source == "report" else ""),
        "message": trouble_named(verdict.message) if troubled else verdict.message,
        "report": report and report.state,
        "dialog": verdict.dialog and verdict.dialog.rule.name,
        "input_box": None if verdict.draft is None else "a draft" if verdict.draft else "empty",
        "stalled": subject.memory.stalled and verdict.state is State.WORKING,
        "signal": signal and signal.id,
        "agent": subject.session.profile.name,
        "conversation": record.conversation,
        "conversation_source": known and known.source,
        "inferred": "; ".join(inferred),
    }


async def hook(context: Context, payload: str) -> object:
    from termdeck.agents.logs.fields import parse_object
    from termdeck.deck.watch.hooks import hold_hook

    watch = context.deck.part(Watches).by_session.get(context.pane or "")
    return await hold_hook(watch.subject, parse_object(payload)) if watch else None
