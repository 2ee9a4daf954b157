import pytest

from termdeck.core.answer import read_answer
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Signal, SignalKind, Takes

CHECKS = ("Lint", "Types, strictly", "Tests")
SEVERAL = (Takes.WORDS, Takes.SEVERAL)


def question(choices, takes):
    return Signal("sig-1", "s", SignalKind.QUESTION, "Which?", 0, choices=choices, takes=takes)


@pytest.mark.parametrize(
    ("choices", "text", "places", "told"),
    [
        (CHECKS, "1,3", (0, 2), "Lint, Tests"),
        (CHECKS, " 3, lint,", (0, 2), "Lint, Tests"),
        (CHECKS, "Types, strictly", (1,), "Types, strictly"),
        (CHECKS, "Lint\nTypes, strictly", (0, 1), "Lint, Types, strictly"),
        (CHECKS, "Lint, but later", (), "Lint, but later"),
        (("8", "4", "2"), "2,8", (0, 2), "8, 2"),
    ],
)
def test_several_choices_by_number_or_label(choices, text, places, told):
    answer = read_answer(question(choices, SEVERAL), "answer", text)
    assert (answer.choices, answer.text) == (places, told)


@pytest.mark.parametrize(
    ("takes", "decision", "text", "problem"),
    [
        (SEVERAL, "answer", "1,7", "from 1 to 3"),
        ((Takes.WORDS,), "answer", "1,3", "only one"),
        ((Takes.DENIAL,), "answer", "Fuzzing", "from 1 to 3"),
        (SEVERAL, "deny", "", "does not offer that"),
    ],
)
def test_what_cannot_be_delivered_is_refused(takes, decision, text, problem):
    with pytest.raises(TermdeckError, match=problem):
        read_answer(question(CHECKS, takes), decision, text)
