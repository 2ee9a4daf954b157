"""Decide a signal: the one way in for keys, commands and policy."""

import asyncio

from termdeck.core.answer import Answer, Decision, read_answer
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import asks_for_secret
from termdeck.core.session import State
from termdeck.core.signal import Signal, SignalKind, Takes
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.inbox.signals import GONE, Deliver, Signals

_READING_SECONDS = 10
_OUTCOMES = {
    "approve": "approved",
    "always": "approved-always",
    "deny": "denied",
    "answer": "answered",
}


async def decide(
    deck: Deck, signal_id: str, decision: Decision, text: str = "", by: str = "user"
) -> None:
    """Returns once delivery is confirmed. `text` is a choice's number, its label, or free text."""
    signals = deck.part(Signals)
    await signals.loaded
    signal = signals.get(signal_id)
    if signal is None:
        raise TermdeckError(f"no signal `{one_line(signal_id)}`; `termdeck signals` lists them")
    deliver = await signals.delivery(signal)
    if not signal.pending:
        raise TermdeckError(f"{signal.id} {_why_not_pending(signal)}; nothing was sent")
    if signal.id in signals.deciding:
        raise TermdeckError(f"{signal.id} is being answered already; nothing more was sent")
    answer = read_answer(signal, decision, text)
    if deliver is None:
        raise TermdeckError(f"{signal.id} is still being restored; try again in a moment")
    signals.deciding.add(signal.id)
    deck.events.emit(Changed())
    # A caller that hangs up must not leave a dialog half answered.
    failure = await asyncio.shield(deck.events.spawn(_deliver(deck, signal, deliver, answer, by)))
    if failure:
        raise failure


async def _deliver(
    deck: Deck, signal: Signal, deliver: Deliver, answer: Answer, by: str
) -> Exception | None:
    signals = deck.part(Signals)
    denied_too = signal.also_denies if answer.decision == "deny" else ()
    others = [one for one in signals.pending() if one.id in denied_too]
    others = [one for one in others if one.id not in signals.deciding]
    signals.deciding.update(one.id for one in others)
    try:
        if session := deck.sessions.open.get(signal.session):
            for prepare in deck.before_answer:
                await prepare(session)
        await deliver(answer)
    except Exception as error:
        return error
    else:
        kept = answer.choices or not may_be_password(session, signal)
        if kept and (answer.decision != "deny" or Takes.REASON in signal.takes or by == "user"):
            signal.answer = answer.text
        for one in (signal, *others):
            signals.resolve(one, _OUTCOMES[answer.decision], by)
        return None
    finally:
        signals.deciding.difference_update(one.id for one in (signal, *others))
        deck.events.emit(Changed())


def may_be_password(session: Session | None, signal: Signal) -> bool:
    """Whether the words that answer `signal` must not be stored. A plain program may hide them."""
    asks = signal.kind is SignalKind.QUESTION and asks_for_secret(signal.text)
    return asks or not (session and session.is_agent)


async def first_request(deck: Deck, session: Session) -> Signal | None:
    """A session is blocked a moment before its dialog has been read, so this waits for that."""
    signals = deck.part(Signals)

    def first() -> Signal | None:
        return next((one for one in signals.pending() if one.session == session.id), None)

    async with move_on_after(_READING_SECONDS):
        await deck.events.until(lambda: first() or session.state is not State.BLOCKED, Changed)
    return first()


def _why_not_pending(signal: Signal) -> str:
    if signal.decision == GONE:
        return "is gone"
    if signal.decision:
        return f"was {signal.decision} already ({signal.decided_by})"
    return "takes no answer"
