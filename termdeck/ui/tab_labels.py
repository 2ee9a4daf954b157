"""Fit any number of tabs into one line."""

from collections.abc import Sequence
from typing import NamedTuple

from termdeck.ui.badges import Badge
from termdeck.ui.text.spans import Line, clip, layered, width

_NAME_LENGTHS = (24, 12, 6, 0)
_USUAL_NAME = 12
_NARROWEST_LABEL = 4
_OVERFLOW = len(" ‹999 ▲ ")


class ShownTab(NamedTuple):
    number: int
    name: str
    badge: Badge | None
    current: bool


def tab_labels(tabs: Sequence[ShownTab], room: int) -> list[tuple[int, Line]]:
    """Each label, with the tab that a click on it shows.

    Names shrink first, and the current tab's last. When even the numbers do not fit, the tabs
    around the current one are shown, and each side says how many more it has, and what is urgent.
    """
    for longest in _NAME_LENGTHS if len(tabs) * _NARROWEST_LABEL <= room else ():
        labels = [(tab.number, _label(tab, longest)) for tab in tabs]
        if sum(width(label) for _, label in labels) <= room:
            return labels
    if not tabs:
        return []
    first = next((index for index, tab in enumerate(tabs) if tab.current), 0)
    last = first + 1
    spare = room - width(_label(tabs[first], _USUAL_NAME))
    if spare < _overflow_width(first, last, len(tabs)):
        return [(tabs[first].number, _label(tabs[first], _USUAL_NAME))]
    grew = True
    while grew:
        grew = False
        for index in (last, first - 1):
            if 0 <= index < len(tabs):
                start, end = min(first, index), max(last, index + 1)
                size = width(_label(tabs[index], _USUAL_NAME))
                if size + _overflow_width(start, end, len(tabs)) <= spare:
                    first, last, spare, grew = start, end, spare - size, True
    labels = [(tab.number, _label(tab, _USUAL_NAME)) for tab in tabs[first:last]]
    return [*_overflow(tabs[:first][::-1], "‹{}"), *labels, *_overflow(tabs[last:], "{}›")]


def _overflow_width(start: int, end: int, count: int) -> int:
    return (_OVERFLOW if start > 0 else 0) + (_OVERFLOW if end < count else 0)


def _label(tab: ShownTab, longest: int) -> Line:
    label: Line = [("key" if tab.current else "muted", f" {tab.number}")]
    if longest := max(longest, _USUAL_NAME if tab.current else 0):
        label += clip([("strong" if tab.current else "text", f" {tab.name}")], longest + 1)
    label += [*_shape(tab.badge), ("text", " ")]
    return [*(layered(label, "selected") if tab.current else label), ("text", " ")]


def _overflow(hidden: Sequence[ShownTab], form: str) -> list[tuple[int, Line]]:
    """`hidden` has the nearest tab first. A click shows the most urgent, or else the nearest."""
    if not hidden:
        return []
    target = max(hidden, key=lambda tab: tab.badge.urgency if tab.badge else 0)
    count = ("muted", f" {form.format(len(hidden))}")
    return [(target.number, [count, *_shape(target.badge), ("text", " ")])]


def _shape(badge: Badge | None) -> Line:
    return [(badge.role, f" {badge.shape}")] if badge else []
