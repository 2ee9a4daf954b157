"""vi's motions. Each moves a walker `count` times, as vim moves its cursor."""

from collections.abc import Awaitable, Callable
from copy import copy
from functools import partial

from termdeck.ui.copying.walker import Walker
from termdeck.ui.terminal_text import Match

Motion = Callable[[Walker, int], Awaitable[None]]

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPENERS = {closer: opener for opener, closer in _CLOSERS.items()}
_PAIRS = {"()b": "()", "[]": "[]", "{}B": "{}", "<>": "<>"}
_QUOTES = "\"'`"


async def along_line(direction: int, walker: Walker, count: int) -> None:
    walker.index = min(max(0, walker.index + direction * count), len(walker.chars))


async def across_lines(direction: int, walker: Walker, count: int) -> None:
    for _ in range(count):
        await walker.step(direction)


async def next_word(big: bool, walker: Walker, count: int) -> None:
    for _ in range(count):
        kind = walker.kind(big)
        if not await walker.step(1):
            return
        while kind and walker.kind(big) == kind:
            walker.index += 1
        while walker.chars and not walker.kind(big):  # An empty line counts as a word.
            if not await walker.step(1):
                return


async def word_end(big: bool, walker: Walker, count: int) -> None:
    for _ in range(count):
        if not await walker.step(1):
            return
        while not walker.kind(big):
            if not await walker.step(1):
                return
        _to_edge(walker, big, 1)


async def previous_word(big: bool, walker: Walker, count: int) -> None:
    for _ in range(count):
        if not await walker.step(-1):
            return
        while walker.chars and not walker.kind(big):
            if not await walker.step(-1):
                return
        _to_edge(walker, big, -1)


async def previous_word_end(big: bool, walker: Walker, count: int) -> None:
    for _ in range(count):
        if walker.kind(big):
            _to_edge(walker, big, -1)
        if not await walker.step(-1):
            return
        while walker.chars and not walker.kind(big):
            if not await walker.step(-1):
                return


async def past_word(big: bool, walker: Walker, count: int) -> None:
    """Emacs's cursor stands between characters, so it stops after the word."""
    for _ in range(count):
        while not walker.kind(big):
            if not await walker.step(1):
                return
        _to_edge(walker, big, 1)
        walker.index += 1


def _to_edge(walker: Walker, big: bool, direction: int) -> None:
    """Move to the edge of the word, or of the run of blanks, that the walker is in."""
    kind = walker.kind(big)
    while 0 <= walker.index + direction < len(walker.chars) and walker.kind(big, direction) == kind:
        walker.index += direction


async def line_start(walker: Walker, _count: int) -> None:
    walker.index = 0


async def first_word(walker: Walker, _count: int) -> None:
    walker.index = next((index for index, char in enumerate(walker.chars) if char != " "), 0)


async def line_end(walker: Walker, count: int) -> None:
    await _by_lines(1, walker, count - 1)
    walker.index = len(walker.chars)


async def to_line(direction: int, walker: Walker, count: int) -> None:
    if await _by_lines(direction, walker, count):
        await first_word(walker, 1)


async def _by_lines(direction: int, walker: Walker, count: int) -> bool:
    for done in range(count):
        if not await walker.step_line(direction):
            return done > 0
    return True


async def paragraph(direction: int, walker: Walker, count: int) -> None:
    for _ in range(count):
        passed_text = False
        while not passed_text or walker.chars:
            passed_text = passed_text or bool(walker.chars)
            if not await walker.step_line(direction):
                walker.index = len(walker.chars) if direction > 0 else 0
                return


async def sentence(direction: int, walker: Walker, count: int) -> None:
    """Empty lines count as one sentence, which is met at its nearer end."""
    for _ in range(count):
        passed_text = bool(walker.chars)
        while await walker.step(direction):
            if await _begins_sentence(walker) if walker.chars else passed_text:
                break
            passed_text = bool(walker.chars)


async def _begins_sentence(walker: Walker) -> bool:
    if not walker.kind() or walker.kind(offset=-1):
        return False
    before = copy(walker)
    if not await before.step(-1):
        return True
    while before.chars and not before.kind():
        if not await before.step(-1):
            return True
    while before.index and before.char in ")]\"'":
        before.index -= 1
    return not before.chars or before.char in ".!?"


async def to_char(
    char: str, direction: int, short: bool, again: bool, walker: Walker, count: int
) -> None:
    """vi's `f` and `F`, or with `short` its `t` and `T`, which stop before the character.

    When one of those is done `again`, it passes over a match right beside it, or it would never
    move.
    """
    start = walker.index + direction * (2 if short and again and count == 1 else 1)
    size = len(walker.chars)
    ahead = range(start, size) if direction > 0 else range(start, -1, -1)
    found = [index for index in ahead if walker.chars[index].startswith(char)]
    if count <= len(found):
        walker.index = found[count - 1] - (direction if short else 0)


async def other_bracket(walker: Walker) -> bool:
    """vi's `%`: go to the partner of the next bracket on this line.

    If it returns False, the walker may have been left anywhere.
    """
    walker.onto_text()
    while walker.char and walker.char not in _CLOSERS and walker.char not in _OPENERS:
        walker.index += 1
    if (bracket := walker.char) in _CLOSERS:
        return await _to_unmatched(walker, _CLOSERS[bracket], bracket, 1)
    return bool(bracket) and await _to_unmatched(walker, _OPENERS[bracket], bracket, -1)


async def _to_unmatched(walker: Walker, wanted: str, partner: str, direction: int) -> bool:
    depth = 1
    while depth and await walker.step(direction):
        depth += {partner: 1, wanted: -1}.get(walker.char, 0)
    return not depth


async def text_object(walker: Walker, name: str, around: bool) -> Match | None:
    """What vi calls `iw`, `a"`, `i(` and so on."""
    walker.onto_text()
    if name in ("w", "W"):
        return _word_object(walker, name == "W", around)
    if name in _QUOTES:
        return _quoted(walker, name, around)
    pair = next((pair for names, pair in _PAIRS.items() if name in names), "")
    if not pair or not (
        walker.char == pair[0] or await _to_unmatched(walker, pair[0], pair[1], -1)
    ):
        return None
    return await _bracketed(walker, pair[0], pair[1], around)


def _word_object(walker: Walker, big: bool, around: bool) -> Match:
    _to_edge(walker, big, -1)
    first = walker.index
    _to_edge(walker, big, 1)
    if around and not walker.kind(big) and walker.chars:
        walker.index += 1
        _to_edge(walker, big, 1)
        around = False
    return _stretch(walker, first, walker.index, around)


def _quoted(walker: Walker, quote: str, around: bool) -> Match | None:
    chars = walker.chars
    marks = [at for at, char in enumerate(chars) if char == quote and chars[at - 1 : at] != ["\\"]]
    for first, last in zip(marks[::2], marks[1::2], strict=False):
        if last >= walker.index:
            if around:
                return _stretch(walker, first, last, True)
            return _stretch(walker, first + 1, last - 1, False) if last > first + 1 else None
    return None


def _stretch(walker: Walker, first: int, last: int, with_blanks: bool) -> Match:
    """`with_blanks` adds the blanks after it, or else those before it that are no indent."""
    chars = walker.chars
    if with_blanks and chars[last + 1 : last + 2] == [" "]:
        while chars[last + 1] == " ":
            last += 1
    elif with_blanks and "".join(chars[:first]).strip():
        while chars[first - 1] == " ":
            first -= 1
    walker.index = first
    start, walker.index = walker.at, last
    return Match(start, walker.at)


async def _bracketed(walker: Walker, opener: str, closer: str, around: bool) -> Match | None:
    outside = walker.at
    await walker.step(1)
    if not walker.char:
        await walker.step(1)
    inside = walker.at
    await walker.step(-1)
    if not await _to_unmatched(walker, closer, opener, 1):
        return None
    if around:
        return Match(outside, walker.at)
    await walker.step(-1)
    return Match(inside, walker.at) if inside <= walker.at else None


VI: dict[str, Motion] = {
    "left": partial(along_line, -1),
    "right": partial(along_line, 1),
    "next-word": partial(next_word, False),
    "previous-word": partial(previous_word, False),
    "word-end": partial(word_end, False),
    "next-big-word": partial(next_word, True),
    "previous-big-word": partial(previous_word, True),
    "big-word-end": partial(word_end, True),
    "previous-word-end": partial(previous_word_end, False),
    "previous-big-word-end": partial(previous_word_end, True),
    "line-start": line_start,
    "first-word": first_word,
    "line-end": line_end,
    "next-line": partial(to_line, 1),
    "previous-line": partial(to_line, -1),
    "next-sentence": partial(sentence, 1),
    "previous-sentence": partial(sentence, -1),
    "next-paragraph": partial(paragraph, 1),
    "previous-paragraph": partial(paragraph, -1),
}
EMACS: dict[str, Motion] = VI | {
    "left": partial(across_lines, -1),
    "right": partial(across_lines, 1),
    "word-end": partial(past_word, False),
    "big-word-end": partial(past_word, True),
}
