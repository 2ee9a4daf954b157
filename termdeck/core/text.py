"""Make other people's text safe to show, and short enough to."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)?|[ -/]*[0-~])"
)
# Controls, the marks that reorder or break a line, and bytes that were not UTF-8.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LIKENESS_OF_A_SLIP, _NEAR = 0.6, 0.75
_MOST_NAMES = 150

SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"


def visible(text: str) -> str:
    """Show control characters as symbols, hiding nothing. Line feeds and tabs stay."""
    return _UNSAFE.sub(_picture, text.replace("\r\n", "\n"))


def without_escapes(text: str) -> str:
    """For the clipboard, where an escape sequence could end a paste early, or begin another."""
    return text.replace("\x1b", "\u241b").replace("\x9b", "\ufffd")


def one_line(text: str, limit: int = 200) -> str:
    """A name or title: no escape sequence, no control character, at most `limit` characters."""
    words = _SEQUENCE.sub("", text[: limit * 20]).split()
    line = _UNSAFE.sub("", " ".join(words)).strip()
    return line if len(line) <= limit else line[: limit - 1] + "…"


def nearest(word: str, choices: Iterable[str]) -> str:
    """The choice that `word` most resembles, or "" when none is near enough to have been meant."""
    import difflib

    word, by_lower = word.lower()[:100], {choice.lower(): choice for choice in choices}
    for alike in difflib.get_close_matches(word, by_lower, n=3, cutoff=_LIKENESS_OF_A_SLIP):
        likeness = difflib.SequenceMatcher(None, alike, word).ratio()
        # In a short word, one slip of the fingers already changes a third of it.
        wrong = sum(a != b for a, b in zip(word, alike, strict=False))
        slip = len(word) == len(alike) and (wrong == 1 or sorted(word) == sorted(alike))
        if likeness >= _NEAR or slip or alike.startswith(word) or word.startswith(alike):
            return by_lower[alike]
    return ""


def name_advice(word: str, valid: Iterable[str], elsewhere: Iterable[str] = ()) -> str:
    """What follows "unknown name": the nearest name if one is near, and all the valid ones.

    `elsewhere` holds dotted names, whose last part may have been written in the wrong place.
    """
    names, dotted = sorted(valid), list(elsewhere)
    by_last_part = {name.rpartition(".")[2]: name for name in reversed(dotted)}
    closest = nearest(word, [*names, *by_last_part, *(dotted if "." in word else ())])
    closest = closest if closest in names else by_last_part.get(closest, closest)
    near = f"; the nearest valid name is `{closest}`" if closest else ""
    return near + (f"; the valid names are {listed(names, _MOST_NAMES)}" if names else "")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The "did you mean" of an error, or "" when no choice is close enough to be a typing slip."""
    closest = nearest(word, choices)
    return f"did you mean `{closest}`? " if closest else ""


def plural(number: int, noun: str) -> str:
    """Such as `1 file` or `2 files`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(items: Sequence[str], most: int = 5, joint: str = ", ") -> str:
    """Such as `a, b and 3 more`."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return joint.join(items[:most]) + more


def numbered_names(stem: str) -> Iterator[str]:
    """`stem`, `stem-2`, `stem-3` and so on. The caller takes the first that is free."""
    yield stem
    yield from (f"{stem}-{number}" for number in itertools.count(2))


def age(seconds: float) -> str:
    """A duration in its largest whole unit, such as `40s` or `2h`."""
    for unit in "dhm":
        if seconds >= SECONDS_IN[unit]:
            return f"{int(seconds // SECONDS_IN[unit])}{unit}"
    return f"{max(0, int(seconds))}s"


def version_numbers(version: str) -> list[int]:
    """What puts versions in order."""
    return [int(number) for number in re.findall(r"\d+", re.sub(r"(\.0)+$", "", version))]
