"""Who a session is, as spans. Every view takes these, so that a session reads alike everywhere.

Each function gives an empty line when it has nothing to say, and `joined` leaves those out.
"""

import os
import time
from collections.abc import Iterable

from termdeck.core.session import State
from termdeck.core.signal import Signal
from termdeck.deck.facts import AtReset
from termdeck.deck.session import Session
from termdeck.ui.badges import Badge, badge, since
from termdeck.ui.text.spans import Line, clip, width

_MOST_PORTS = 3
_LEAST_BRANCH = 8
_LEAST_MACHINE = 4
_DAY_SECONDS = 86_400


def joined(*parts: Line, joint: str = " · ") -> Line:
    line: Line = []
    for part in filter(None, parts):
        line += [("muted", joint), *part] if line else part
    return line


def shape(session: Session) -> Line:
    """`●`"""
    shown = badge(session)
    return [(shown.role, shown.shape)]


def shapes(badges: Iterable[Badge]) -> Line:
    """`▲✗`, for what `badges.rolled_up` returns."""
    return [(one.role, one.shape) for one in badges]


def state(session: Session, timed: bool = True) -> Line:
    """`● working 2m`, or `◷ limited until 15:00`."""
    shown = badge(session)
    words = [shown.shape, shown.word]
    if timed and session.resets_at:
        words.append(reset_time(session.resets_at))
    elif timed and session.state in (State.WORKING, State.BLOCKED) and not session.offline:
        words.append(since(session.state_since).removeprefix("now"))
    return [(shown.role, " ".join(words).rstrip())]


def request_text(session: Session | None, signal: Signal) -> str:
    """A request's text with its paths made relative, since a long one hides the file's name."""
    if not session or signal.command or signal.text != "\n".join(signal.paths):
        return signal.text
    folder = session.path_there(session.record.with_typed_agent().cwd)
    return "\n".join(
        path.removeprefix(f"{folder}/") if path == os.path.normpath(path) else path
        for path in signal.paths
    )


def at_reset(session: Session) -> Line:
    """What a limited agent will do, if it will not just wait."""
    words = {AtReset.TOLD: "goes on at the reset", AtReset.ITSELF: "goes on by itself"}
    return [("ok", words[plan])] if (plan := session.facts.at_reset) else []


def reset_time(moment: float) -> str:
    left = moment - time.time()
    form = "%H:%M" if abs(left) < _DAY_SECONDS else "%b %d"
    return f"{'until' if left > 0 else 'lifted at'} {time.strftime(form, time.localtime(moment))}"


def dimmed(session: Session, line: Line) -> Line:
    """Greyed while its machine is out of reach."""
    return [("muted", text) for _, text in line] if session.offline else line


def label(session: Session, room: int = 200, role: str = "text", marked: bool = True) -> Line:
    """`lab/Fix the feed #2`. The number tells it from namesakes, so that is never cut off.

    `marked` puts its machine in front. Beside its project, which names the machine too, that is not
    needed.
    """
    number: Line = [(role, f" #{session.twin}")] if session.twin > 1 else []
    mark: Line = []
    if marked and session.machine:
        name = clip([("accent", session.machine)], max(_LEAST_MACHINE, room // 2))
        mark = [*name, ("muted", "/")]
    topic = clip([(role, session.topic)], room - width(mark) - width(number))
    return dimmed(session, [*mark, *topic, *number])


def titled(session: Session, room: int = 200, role: str = "text", marked: bool = True) -> Line:
    """`● Fix the feed`"""
    return [*shape(session), ("text", " "), *label(session, room - 2, role, marked)]


def agent(session: Session) -> Line:
    """`claude`, unless the label says so already."""
    name = session.profile.name
    said = session.caption or session.topic.startswith(name)
    return [("muted", name)] if session.is_agent and not said else []


def project(session: Session) -> Line:
    return dimmed(session, [("accent", session.facts.project)] if session.facts.project else [])


def branch(session: Session, room: int = 200) -> Line:
    """`⎇ totals`"""
    return _branch(_branch_name(session), room)


def _branch_name(session: Session) -> str:
    """A worktree's own branch goes without the prefix that all of them have."""
    facts = session.facts
    return facts.branch.removeprefix("termdeck/") if facts.worktree else facts.branch


def _branch(name: str, room: int) -> Line:
    return clip([("muted", f"⎇ {name}")], room) if name else []


def place(session: Session, room: int = 200) -> Line:
    """`shop ⎇ main`. The branch gives way first."""
    return place_named(project(session), _branch_name(session), room)


def place_named(name: Line, branch_name: str, room: int) -> Line:
    where = _branch(branch_name, max(_LEAST_BRANCH, room - width(name) - 1))
    return joined(clip(name, room - width(where) - 1 if where else room), where, joint=" ")


def task(session: Session, role: str = "text") -> Line:
    """The latest prompt, or the step that a run's worker is at."""
    words = session.caption or session.facts.task
    return [(role, words)] if words else []


def activity(session: Session) -> Line:
    """What is wrong, if anything is, and otherwise its tool call or its last words."""
    if session.offline:
        return [("muted", session.offline)]
    if session.trouble:
        return [(badge(session).role, session.trouble)]
    return [("muted", session.facts.activity)] if session.facts.activity else []


def changes(session: Session) -> Line:
    """`+9 −3`"""
    return dimmed(session, line_counts(session.facts.added, session.facts.removed))


def line_counts(added: int, removed: int) -> Line:
    plus: Line = [("ok", f"+{_short(added)}")] if added else []
    return joined(plus, [("error", f"−{_short(removed)}")] if removed else [], joint=" ")


def queued(session: Session) -> Line:
    """`2 queued`"""
    count = session.facts.queued
    return dimmed(session, [("accent", f"{count} queued")] if count else [])


def ports(session: Session) -> Line:
    """`:3000 :5173`"""
    words = [f":{port}" for port in session.ports[:_MOST_PORTS]]
    words += ["…"] if len(session.ports) > _MOST_PORTS else []
    return dimmed(session, [("accent", " ".join(words))] if words else [])


def heading(session: Session, room: int = 200) -> Line:
    """`shop ⎇ main · Add migration · codex`"""
    where = place(session, room // 2)
    whole = joined(where, label(session, role="strong", marked=False), agent(session))
    short = joined(where, label(session, room - width(where) - 3, "strong", marked=False))
    return whole if width(whole) <= room else short


def particulars(session: Session, room: int) -> Line:
    """`claude ⎇ totals +9 −3 · 2 queued`. The agent gives way first, and then the branch."""
    figures = joined(changes(session), queued(session), ports(session))
    left = room - width(figures) - (1 if figures else 0)
    where = branch(session, left) if left >= min(_LEAST_BRANCH, width(branch(session))) else []
    name = agent(session) if width(agent(session)) + width(branch(session)) < left else []
    return clip(joined(name, where, figures, joint=" "), room)


def _short(number: int) -> str:
    return str(number) if number < 10_000 else f"{number // 1000}k"
