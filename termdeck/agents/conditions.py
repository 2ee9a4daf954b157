"""Conditions on a screen: plain text or patterns, combined with `any`, `all` and `none`."""

import re
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from termdeck.agents.view import ScreenView
from termdeck.config.schema import canonical, setting
from termdeck.core.dataclass import dataclass

Pattern = re.Pattern[str]

NEEDS_A_TEST = "needs a `pattern` or a `title`, or one of `contains`, `any`, `all` and `none`"
_LISTS = ("any", "all", "none")
_LONGEST_QUOTATION = 80


@dataclass(frozen=True)
class ScreenMatch:
    reason: str
    """What `explain` says of it."""
    text: str = ""
    """The group `text` of the pattern that matched."""


def check_condition(condition: "ScreenCondition") -> None:
    if condition.is_empty:
        raise ValueError(f"a condition {NEEDS_A_TEST}")


def _check_list(conditions: tuple["ScreenCondition", ...]) -> None:
    if not conditions:
        raise ValueError("it needs at least one condition")
    for condition in conditions:
        check_condition(condition)


def _check_texts(texts: tuple[str, ...]) -> None:
    if not all(text.strip() for text in texts):
        raise ValueError("a blank text would be found on every screen")


@dataclass(frozen=True, kw_only=True)
class ScreenCondition:
    """A condition on the screen. It holds if all of its keys do."""

    contains: tuple[str, ...] = setting(
        (), "Texts that are all on the screen, letter for letter.", check=_check_texts
    )
    pattern: Pattern | None = setting(
        None, "Matches the screen. A group `text` gives the message to show."
    )
    title: Pattern | None = setting(None, "Matches the terminal's title.")
    last_lines: int = setting(
        0,
        "Look only at this many rows, ending with the last that is not blank. 0 means all rows.",
        least=0,
    )
    any: tuple["ScreenCondition", ...] = setting(
        (), "Conditions of which at least one holds.", check=_check_list
    )
    all: tuple["ScreenCondition", ...] = setting((), "Conditions that all hold.", check=_check_list)
    none: tuple["ScreenCondition", ...] = setting(
        (), "Conditions of which none holds.", check=_check_list
    )

    @property
    def is_empty(self) -> bool:
        return not any((self.contains, self.pattern, self.title, self.any, self.all, self.none))

    def find(self, view: ScreenView, start: int = 0) -> ScreenMatch | None:
        """Why it holds from the offset `start` of the view's text on, or None if it does not."""
        screen = view.text
        if self.last_lines:
            start = max(start, view.start_of_last(self.last_lines))
        if self.title and not self.title.search(view.title):
            return None
        places = [screen.find(text, start) for text in self.contains]
        if -1 in places:
            return None
        found = [_shown(view.line_at(place)) for place in places]
        if self.pattern:
            if not (match := self.pattern.search(screen, start)):
                return None
            text = match.groupdict("").get("text", "")
            found.append(_shown(text or match[0], text))
        inner = [condition.find(view, start) for condition in self.all]
        if self.any:
            inner.append(next(filter(None, (one.find(view, start) for one in self.any)), None))
        if None in inner or any(condition.find(view, start) for condition in self.none):
            return None
        found += filter(None, inner)
        if self.title:
            found.append(ScreenMatch(f"its title is `{view.title}`"))
        found.append(ScreenMatch("nothing on the screen rules it out"))
        return next((one for one in found if one.text), found[0])


# The schema reads annotations as they stand, and a class cannot name itself in its own body.
for _field in fields(ScreenCondition):
    if _field.name in _LISTS:
        _field.type = tuple[ScreenCondition, ...]


def _shown(shown: str, text: str = "") -> ScreenMatch:
    quotation = " ".join(shown.split())[-_LONGEST_QUOTATION:]
    return ScreenMatch(f"the screen shows `{quotation}`", text)


def spelled_out(written: Any, *, is_inner: bool = False) -> Any:
    """Rules as TOML gives them, with each bare text in a list of conditions made a `contains`."""
    if isinstance(written, str) and is_inner:
        return {"contains": written}
    if isinstance(written, list):
        return [spelled_out(item, is_inner=is_inner) for item in written]
    if isinstance(written, Mapping):
        return {
            key: spelled_out(value, is_inner=True) if canonical(key) in _LISTS else value
            for key, value in written.items()
        }
    return written
