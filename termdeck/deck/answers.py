"""Decide a signal: the one way in for keys, commands and policy."""

import asyncio
import time

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.signals import GONE, Answer, Decision, Deliver, Signals

ANSWER_LIMIT = 10_000

_RESTORE_SECONDS = 10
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
    # Just after a restart, whoever raised it has yet to find it again.
    deadline = time.monotonic() + _RESTORE_SECONDS
    while signal.pending and signal.id not in signals.deliveries and time.monotonic() < deadline:
        await asyncio.sleep(0.05)
    if not signal.pending:
        raise TermdeckError(f"{signal.id} {_fate(signal)}; nothing was sent")
    if signal.id in signals.deciding:
        raise TermdeckError(f"{signal.id} is being answered already; nothing more was sent")
    answer = _answer(signal, decision, text)
    deliver = signals.deliveries.get(signal.id)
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
    try:
        await deliver(answer)
    except Exception as error:
        return error
    else:
        session = deck.sessions.open.get(signal.session)
        # What a plain program asks for may be a password.
        if answer.choice is not None or (session and session.is_agent):
            signal.answer = answer.text
        signals.resolve(signal, _OUTCOMES[answer.decision], by)
        return None
    finally:
        signals.deciding.discard(signal.id)
        deck.events.emit(Changed())


def _fate(signal: Signal) -> str:
    if signal.decision == GONE:
        return "is gone"
    if signal.decision:
        return f"was {signal.decision} already ({signal.decided_by})"
    return "takes no answer"


def _answer(signal: Signal, decision: Decision, text: str) -> Answer:
    if len(text) > ANSWER_LIMIT:
        raise UsageError(f"an answer takes at most {ANSWER_LIMIT} characters; shorten it")
    if signal.kind is SignalKind.QUESTION and decision in ("approve", "always"):
        raise UsageError(f"{signal.id} is a question; use `termdeck answer {signal.id} TEXT`")
    if signal.kind is SignalKind.APPROVAL and decision == "answer":
        raise UsageError(f"{signal.id} is an approval; use `termdeck approve` or `termdeck deny`")
    if decision == "always" and not signal.always:
        raise TermdeckError(f"{signal.id} cannot be approved always; approve it once")
    if decision != "answer":
        return Answer(decision, text)
    word = text.strip()
    if not word:
        raise UsageError("the answer is empty; give a choice's number, its label, or some text")
    # Labels first: among the choices 8, 4 and 2, the answer 2 is the last.
    labels = [choice.strip().casefold() for choice in signal.choices]
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    exact = [choice.strip() for choice in signal.choices]
    for name, names in ((word, exact), (word.casefold(), labels), (word, numbers)):
        if name in names:
            place = names.index(name)
            return Answer(decision, signal.choices[place], place)
    return Answer(decision, word)
