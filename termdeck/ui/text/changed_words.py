"""Which removed line became which added line, and which of their words differ."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, groupby, takewhile, zip_longest

from wcwidth import iter_graphemes

from termdeck.ui.text.diff_parts import DiffLine
from termdeck.ui.text.spans import cells

LinePair = tuple[DiffLine | None, DiffLine | None]
"""What stands side by side. A line of context is on both sides."""
Stretches = tuple[tuple[int, int], ...]

LONGEST_COMPARED = 4000
_TOKEN = re.compile(r"\w+| +|.", re.DOTALL)
_WORD = re.compile(r"\w+|\S")
_LOOK_AHEAD = 12
_MOST_ALIGNED = 400
_MOST_TOKENS = 150
"""Matching takes quadratic time. Past this, all between the common start and end is marked."""
_LEAST_IN_COMMON = 0.4
"""Lines with less than this share in common are different lines, and get no marks."""


def paired(lines: Sequence[DiffLine]) -> Iterator[LinePair]:
    """The lines side by side. This also gives each line its `partner`."""
    for is_context, group in groupby(lines, lambda line: line.sign == " "):
        if is_context:
            yield from ((line, line) for line in group)
            continue
        run = list(group)
        removed, added = ([line for line in run if line.sign == sign] for sign in "-+")
        for old, new in _aligned(removed, added):
            if old and new:
                old.partner, new.partner = new, old
            yield old, new


def _aligned(removed: list[DiffLine], added: list[DiffLine]) -> Iterator[LinePair]:
    """Lines that are alike face each other. Those between them are paired in order."""
    old_from = new_from = 0
    if removed and added and 2 < len(removed) + len(added) <= _MOST_ALIGNED:
        olds, news = ([_words(line) for line in side] for side in (removed, added))
        for at, words in enumerate(olds):
            near = range(new_from, min(len(news), new_from + _LOOK_AHEAD))
            scores = [_likeness(words, news[index]) for index in near]
            if (best := max(scores, default=0)) < _LEAST_IN_COMMON:
                continue
            match = near[scores.index(best)]
            rivals = olds[at + 1 : at + _LOOK_AHEAD]
            if all(_likeness(rival, news[match]) <= best for rival in rivals):
                yield from zip_longest(removed[old_from:at], added[new_from:match])
                yield removed[at], added[match]
                old_from, new_from = at + 1, match + 1
    yield from zip_longest(removed[old_from:], added[new_from:])


def _words(line: DiffLine) -> set[str]:
    return set(_WORD.findall(line.text, 0, 300))


def _likeness(one: set[str], other: set[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def changed_stretches(line: DiffLine) -> Stretches:
    """Where its text differs from its partner's."""
    other = line.partner
    if other is None or max(len(line.text), len(other.text)) > LONGEST_COMPARED:
        return ()
    if line.sign == "-":
        return _compared(line.text, other.text)[0]
    return _compared(other.text, line.text)[1]


@lru_cache(maxsize=512)
def _compared(old: str, new: str) -> tuple[Stretches, Stretches]:
    olds, news = _tokens(old), _tokens(new)
    start = common_start(olds, news)
    end = common_start(olds[start:][::-1], news[start:][::-1])
    old_rest, new_rest = olds[start : len(olds) - end], news[start : len(news) - end]
    edits = [(0, len(old_rest), 0, len(new_rest))]
    if max(len(old_rest), len(new_rest)) <= _MOST_TOKENS:
        # Spaces count as junk. Otherwise a rewritten phrase would be marked word by word.
        matcher = SequenceMatcher(str.isspace, old_rest, new_rest, autojunk=False)
        edits = [code[1:] for code in matcher.get_opcodes() if code[0] != "equal"]
    before = _stretches(olds, [(start + i, start + j) for i, j, _, _ in edits])
    after = _stretches(news, [(start + i, start + j) for _, _, i, j in edits])
    kept = len(old.strip()) - sum(len(old[i:j].strip()) for i, j in before)
    if kept < _LEAST_IN_COMMON * min(len(old.strip()), len(new.strip())):
        return (), ()
    return before, after


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = zip(one, other, strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _stretches(tokens: list[str], edits: list[tuple[int, int]]) -> Stretches:
    offsets = [0, *accumulate(map(len, tokens))]
    return tuple((offsets[first], offsets[last]) for first, last in edits if first < last)


def _tokens(text: str) -> list[str]:
    """A wide character is a word by itself, since its script has no spaces."""
    if text.isascii():
        return _TOKEN.findall(text)
    tokens: list[str] = []
    for in_word, group in groupby(iter_graphemes(text), _is_letter):
        graphemes = list(group)
        tokens += ["".join(graphemes)] if in_word else graphemes
    return tokens


def _is_letter(grapheme: str) -> bool:
    return (grapheme[0].isalnum() or grapheme == "_") and cells(grapheme) == 1
