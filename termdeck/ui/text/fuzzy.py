"""Match a few typed letters against a label."""

import re
from difflib import get_close_matches

_LEAST_TO_MISTYPE = 4
_LIKENESS = 0.8


def fuzzy_score(query: str, label: str) -> int | None:
    """Lower is better; None when some word of `query` is not in `label`, in order of letters."""
    label = label.lower()
    total = 0
    for word in query.lower().split():
        if (cost := _cost(word, label)) is None:
            return None
        total += cost
    return total


def resembles(typed: str, label: str) -> bool:
    """`typed` shortens one word of `label`, is the initials of several, or is one with a slip.

    Letters that are merely scattered over a sentence are no match, since most sentences have them.
    """
    words = re.findall(r"\w+", label.lower())
    if typed in "".join(word[0] for word in words):
        return True
    if any(word[0] == typed[0] and _cost(typed, word) is not None for word in words):
        return True
    return len(typed) >= _LEAST_TO_MISTYPE and bool(get_close_matches(typed, words, 1, _LIKENESS))


def _cost(word: str, label: str) -> int | None:
    if (at := f" {label}".find(f" {word}")) >= 0:
        return min(at, 20)
    if (at := label.find(word)) >= 0:
        return 40 + min(at, 20)
    cost, at = 100, -1
    for letter in word:
        found = label.find(letter, at + 1)
        if found < 0:
            return None
        starts_word = found == 0 or not label[found - 1].isalnum()
        cost += 0 if found == at + 1 else 2 if starts_word else 10 + found - at
        at = found
    return cost
