"""An answer to a request, and how it is read from what the user gave."""

from collections.abc import Sequence
from typing import Literal

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.signal import Signal, SignalKind, Takes

ANSWER_LIMIT = 10_000

Decision = Literal["approve", "always", "deny", "answer"]


@dataclass(frozen=True)
class Answer:
    decision: Decision
    text: str = ""
    """The labels of the choices, or free text; with `deny`, a reason."""
    choices: tuple[int, ...] = ()
    """Their places among the request's choices, from 0."""


def read_answer(signal: Signal, decision: Decision, text: str) -> Answer:
    """Raises for an answer that cannot be delivered, and says which can."""
    if len(text) > ANSWER_LIMIT:
        raise UsageError(f"an answer takes at most {ANSWER_LIMIT} characters; shorten it")
    if not (signal.takes or signal.choices):
        raise TermdeckError(f"no rule knows the dialog of {signal.id}; answer in its pane")
    if signal.kind is SignalKind.QUESTION and decision in ("approve", "always"):
        raise UsageError(f"{signal.id} is a question; use `termdeck answer {signal.id} TEXT`")
    if signal.kind is SignalKind.APPROVAL and decision == "answer":
        raise UsageError(f"{signal.id} is an approval; use `termdeck approve` or `termdeck deny`")
    if decision == "answer":
        return _to_question(signal, text.strip())
    if decision == "always" and not signal.always:
        raise TermdeckError(f"{signal.id} cannot be approved always; approve it once")
    if (Takes.DENIAL if decision == "deny" else Takes.APPROVAL) not in signal.takes:
        raise TermdeckError(f"the dialog of {signal.id} does not offer that; answer in its pane")
    return Answer(decision, text.strip())


def _to_question(signal: Signal, text: str) -> Answer:
    if not text:
        raise UsageError("the answer is empty; give a choice's number, its label, or some text")
    choices, several = signal.choices, Takes.SEVERAL in signal.takes
    if (place := _place(choices, text)) is not None:
        return Answer("answer", choices[place], (place,))
    # A label may hold a comma, so choices can also be given one on each line.
    parts = [part.strip() for part in text.split("\n" if "\n" in text else ",") if part.strip()]
    places = {_place(choices, part) for part in parts}
    picked = tuple(sorted(place for place in places if place is not None))
    if picked and None not in places:
        if len(picked) > 1 and not several:
            raise UsageError(f"{signal.id} takes only one of its choices")
        return Answer("answer", ", ".join(choices[place] for place in picked), picked)
    mistyped = several and len(parts) > 1 and all(part.isdecimal() for part in parts)
    if mistyped or Takes.WORDS not in signal.takes:
        raise UsageError(f"the choices of {signal.id} are numbered from 1 to {len(choices)}")
    return Answer("answer", text)


def _place(choices: Sequence[str], word: str) -> int | None:
    """Labels come first: among the choices 8, 4 and 2, the answer 2 is the last."""
    exact = [choice.strip() for choice in choices]
    folded = [label.casefold() for label in exact]
    numbers = [str(number) for number in range(1, len(exact) + 1)]
    for name, names in ((word, exact), (word.casefold(), folded), (word, numbers)):
        if name in names:
            return names.index(name)
    return None
