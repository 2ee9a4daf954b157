"""The overview's first line, and what it says when it has no rows."""

from functools import partial

from termdeck.config.keymap import Keymap
from termdeck.core.text import plural
from termdeck.ui import session_spans as who
from termdeck.ui.badges import tally
from termdeck.ui.keynames import key_of
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip
from termdeck.ui.views.overview.columns import STATE
from termdeck.ui.views.overview.roster import Roster
from termdeck.ui.views.overview.table import NARROW
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.rows import message_lines
from termdeck.ui.widgets.field import Field

_WIDEST_QUERY = 30


def overview_title(
    roster: Roster, typing: Field | None, scrolls: bool, width: int
) -> tuple[Line, tuple[int, int] | None]:
    """The line, and the cursor while the filter is being typed."""
    place, cursor, is_narrow = roster.place, None, width < NARROW
    name: Line = [] if is_narrow and (typing or place.query) else [("heading", "Overview")]
    left = who.joined(name, _amount(roster, scrolls, is_narrow), joint="  ")
    if is_narrow and (place.sorted_by is not STATE or place.reversed):  # No heading says so.
        left.append(("muted", f" by {place.sorted_by.heading.lower()}"))
    if typing or place.query:
        left += [("text", "  "), ("key", "/")]
        start, room = spans.width(left) + 1, min(_WIDEST_QUERY, width // 3)
        left += typing.lines(room)[0] if typing else clip([("match", place.query)], room)
        cursor = (start + typing.cursor[0], 0) if typing else None
    return title_bar(left, _counts(roster, width - spans.width(left) - 4), width), cursor


def _amount(roster: Roster, scrolls: bool, is_narrow: bool) -> Line:
    shown, count = len(roster.rows), len(roster.all)
    if roster.marked:
        return [("accent", f"{len(roster.marked)} marked")]
    if shown < count:
        return [("muted", f"{shown} of {count}")]
    noun = "agent" if all(row.session.is_agent for row in roster.all) else "session"
    position = f"{roster.index + 1}/" if scrolls else ""
    return [("muted", position + (str(count) if scrolls and is_narrow else plural(count, noun)))]


def _counts(roster: Roster, room: int) -> Line:
    """How many are in each state. Filtered rows count too, so that no request goes unnoticed."""
    counts = tally(row.session for row in roster.all).items()
    wordy: list[Line] = [[(one.role, f"{one.shape} {count} {one.word}")] for one, count in counts]
    if spans.width(line := who.joined(*wordy, joint="  ")) <= room:
        return line
    brief: list[Line] = [[(one.role, f"{one.shape}{count}")] for one, count in counts]
    while brief and spans.width(who.joined(*brief, joint=" ")) > room:
        brief.pop()
    return who.joined(*brief, joint=" ")


def empty_notice(keymap: Keymap, roster: Roster, width: int) -> list[Line]:
    key = partial(key_of, keymap)
    if roster.all:
        text = f"Nothing matches. {key('list', 'back')} clears the filter."
    else:
        start, shells = key("overview", "create"), key("overview", "shells")
        text = f"No agent is open. {start} starts one, and “{shells}” lists the shells."
    return message_lines(text, "muted", width)
