"""Fit any number of tabs into one line."""

from collections.abc import Sequence
from typing import NamedTuple

from termdeck.deck.tab_names import TabName
from termdeck.ui.badges import FINISHED, Badge
from termdeck.ui.session_spans import shapes
from termdeck.ui.text.spans import Line, Span, clip, layered, width

_USUAL_NAME = 12
_SHORTEST_NAME = 8
_WAYS = ((24, True), (24, False), (_USUAL_NAME, False), (_SHORTEST_NAME, False))
"""From the roomiest: the longest part of a name, and whether each tab repeats its project."""
_NARROWEST_LABEL = 4


class ShownTab(NamedTuple):
    number: int
    name: TabName
    badges: Sequence[Badge]
    current: bool
    mark: Sequence[Span] = ()


Labels = list[tuple[int, Line]]


def tab_labels(tabs: Sequence[ShownTab], room: int) -> Labels:
    """Each label, with the tab that a click on it shows.

    First a project is named once for a run of its tabs, and then names shrink, but never past
    reading. When that is not enough, the tabs around the current one are shown, and each side says
    how many more it has, and what is urgent.
    """
    for longest, repeating in _WAYS if len(tabs) * _NARROWEST_LABEL <= room else ():
        if _width(labels := _labels(tabs, longest, repeating)) <= room:
            return labels
    if not tabs:
        return []

    def fits(start: int, end: int) -> bool:
        sides = [*_overflow(tabs[:start], "‹{}"), *_overflow(tabs[end:], "+{}›")]
        return _width([*_labels(tabs[start:end], _SHORTEST_NAME), *sides]) <= room

    first = next((index for index, tab in enumerate(tabs) if tab.current), 0)
    last, before = first + 1, 0
    while last - first != before:
        before = last - first
        if last < len(tabs) and fits(first, last + 1):
            last += 1
        if first > 0 and fits(first - 1, last):
            first -= 1
    left, right = _overflow(tabs[:first][::-1], "‹{}"), _overflow(tabs[last:], "+{}›")
    labels = _labels(tabs[first:last], _SHORTEST_NAME)
    if (spare := room - _width([*left, *right])) < _width(labels):
        tab = tabs[first]
        alone = _label(tab, _USUAL_NAME, not tab.name.topic)
        if width(alone) > spare:
            return [(tab.number, clip(alone, room))]
        labels = [(tab.number, alone)]
    return [*left, *labels, *right]


def _width(labels: Labels) -> int:
    return sum(width(label) for _, label in labels)


def _labels(tabs: Sequence[ShownTab], longest: int, repeating: bool = False) -> Labels:
    before = ["", *(tab.name.project for tab in tabs)]
    return [
        (tab.number, _label(tab, longest, repeating or tab.name.project != project))
        for project, tab in zip(before, tabs, strict=False)
    ]


def _label(tab: ShownTab, longest: int, with_project: bool) -> Line:
    project, topic = tab.name
    role = "strong" if tab.current else "text"
    longest = max(longest, _USUAL_NAME if tab.current else 0)
    label: Line = [("key" if tab.current else "muted", f" {tab.number} ")]
    if with_project or not topic:
        label += clip([("muted" if topic else role, project)], longest)
    if project and topic:
        label.append(("muted", "/"))
    label += [*clip([(role, topic)], longest), *_shapes(tab.badges), ("text", " ")]
    return [*(layered(label, "selected") if tab.current else label), *tab.mark]


def _overflow(hidden: Sequence[ShownTab], form: str) -> Labels:
    """`hidden` has the nearest tab first. A click shows the most urgent, or else the nearest."""
    if not hidden:
        return []
    target = max(hidden, key=lambda tab: tab.badges[0].urgency if tab.badges else 0)
    badges = sorted({badge for tab in hidden for badge in tab.badges}, reverse=True)
    troubles = [badge for badge in badges if badge.urgency > FINISHED.urgency]
    count = ("muted", f" {form.format(len(hidden))}")
    return [(target.number, [count, *_shapes(troubles or badges[:1]), ("text", " ")])]


def _shapes(badges: Sequence[Badge]) -> Line:
    return [("text", " "), *shapes(badges)] if badges else []
