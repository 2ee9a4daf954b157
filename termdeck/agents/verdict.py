"""Decide a state from evidence: the program's own reports, then the screen, then `unknown`."""

import re
from collections.abc import Mapping
from dataclasses import replace

from termdeck.agents.dialogs import Dialog, find_dialog, find_yes_no
from termdeck.agents.error_text import readable_error, readable_screen_error
from termdeck.agents.input_box import draft_in
from termdeck.agents.profile import Profile
from termdeck.agents.view import ScreenView
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.text import SECONDS_IN
from termdeck.terminal.effects import ProgramReport

REPORTED: Mapping[str, State] = {
    "blocked": State.BLOCKED,
    "error": State.ERROR,
    "working": State.WORKING,
    "done": State.IDLE,
    "idle": State.IDLE,
}
"""The most pressing comes first."""

_TROUBLES = (
    (
        "login failed",
        r"\b401\b|unauthori[sz]ed|authenticat|/login|not logged in|log in again|api[ -]key"
        r"|token.{0,20}(expired|revoked)",
    ),
    (
        "usage limit",
        r"\b(402|429)\b|(usage|rate|session|weekly).limit|hit your.{0,20}limit|limit reached"
        r"|quota|credit balance|too many requests",
    ),
)
_SPENT_LIMIT = r"(usage|session|weekly).limit|hit your.{0,20}limit|credit balance"


@dataclass(frozen=True)
class Verdict:
    state: State
    source: str
    """`report`, `screen`, `log`, `process` or `none`."""
    reason: str
    message: str = ""
    """What the program says about it: the error, or what it waits for."""
    dialog: Dialog | None = None
    draft: str | None = None
    retrying: bool = False
    """It only waits to try a failed call again, and `message` says why."""

    @property
    def reported_message(self) -> str:
        return self.message if self.source == "report" else ""

    def with_logged_error(self, error: str) -> "Verdict":
        reason = "its log ends in an error"
        return replace(self, state=State.ERROR, source="log", reason=reason, message=error)


def leading_report(reports: Mapping[str, ProgramReport]) -> ProgramReport | None:
    """Any part that is blocked blocks the program; otherwise the program's own word counts."""
    known = [report for report in reports.values() if report.state in REPORTED]
    order = list(REPORTED)
    return min(
        known,
        key=lambda report: (report.state != "blocked", bool(report.id), order.index(report.state)),
        default=None,
    )


def as_meant(profile: Profile, report: ProgramReport) -> ProgramReport:
    """An agent may call itself working only because a shell of its own runs in the background."""
    resting = profile.resting_message
    if report.state == "working" and resting and resting.search(report.message):
        return replace(report, state="done")
    return report


def judge(profile: Profile, view: ScreenView, report: ProgramReport | None) -> Verdict:
    view = view.beside(profile.sidebar)
    draft = draft_in(profile.box, view)
    if draft is None and profile.limit_menu and (menu := profile.limit_menu.search(view.text)):
        message = " ".join((menu.groupdict().get("text") or menu[0]).replace("│", " ").split())
        return Verdict(State.ERROR, "screen", "its menu for a usage limit is on screen", message)
    dialog = find_dialog(profile, view, boxed=draft is not None)
    if dialog is None and draft is None:
        dialog = find_yes_no(view)
    seen = _from_screen(profile, view, dialog, draft)
    verdict = seen
    if report:
        verdict = _from_report(profile, view, as_meant(profile, report), seen, dialog, draft)
    if dialog and dialog.rule.blocking and verdict.state is not State.BLOCKED:
        dialog = None
    if verdict.state is State.ERROR or verdict.retrying:
        verdict = replace(verdict, message=readable_screen_error(verdict.message, view.columns))
    return replace(verdict, dialog=dialog, draft=draft)


def trouble_named(message: str) -> str:
    """The message, led by its cause where that is a failed login or a limit."""
    words = " ".join(readable_error(message).split())
    causes = (name for name, pattern in _TROUBLES if re.search(pattern, words, re.IGNORECASE))
    cause = next(causes, "")
    return words if words.startswith(cause) else ": ".join(filter(None, [cause, words]))


def names_a_spent_limit(message: str) -> bool:
    """Whether it names a used-up allowance, and not a rate limit, which passes within seconds."""
    return bool(re.search(_SPENT_LIMIT, " ".join(message.split()), re.IGNORECASE))


def announced_wait(message: str) -> float:
    """The seconds in a message such as `retrying in 1h 59m`; 0 if it names none."""
    wait = re.search(r"\bin ~?((?:\d+ ?[dhms][a-z]* ?)+)", message)
    parts = re.findall(r"(\d+) ?(ms|[dhms])", wait[1]) if wait else []
    return sum(int(count) * SECONDS_IN[unit] for count, unit in parts)


def shows_menu(profile: Profile, view: ScreenView) -> bool:
    return bool(profile.menu and profile.menu.find(view))


def _from_report(
    profile: Profile,
    view: ScreenView,
    report: ProgramReport,
    seen: Verdict,
    dialog: Dialog | None,
    draft: str | None,
) -> Verdict:
    state = REPORTED[report.state]
    reason = f"it reports `{report.state}`"
    if state is State.IDLE and seen.state is State.STARTING:
        return seen
    if state is State.IDLE and draft is None:
        if dialog and dialog.rule.blocking:
            return seen
        if profile.box:
            return Verdict(State.UNKNOWN, "screen", f"{reason}, but its input box is not on screen")
        if shows_menu(profile, view):
            return Verdict(State.UNKNOWN, "screen", f"{reason}, but a menu is on screen")
    detail = seen.message if seen.state is state else ""
    retrying = seen.retrying and seen.state is state
    return Verdict(state, "report", reason, detail or report.message, retrying=retrying)


def _from_screen(
    profile: Profile, view: ScreenView, dialog: Dialog | None, draft: str | None
) -> Verdict:
    if dialog and dialog.rule.blocking:
        return Verdict(State.BLOCKED, "screen", f"the dialog `{dialog.rule.name}` is on screen")
    if draft is None and shows_menu(profile, view):
        return Verdict(State.UNKNOWN, "screen", "a menu is on screen")
    if profile.frame:
        view = replace(view, text=profile.frame.sub("", view.text))
    for rule in profile.states:
        if rule.state != "working" and profile.box and draft is None:
            continue
        if found := rule.find(view):
            state = State(rule.state)
            return Verdict(state, "screen", found.reason, found.text, retrying=rule.retrying)
    if draft is not None:
        return Verdict(State.IDLE, "screen", "its input box is on screen, with no sign of work")
    return Verdict(State.UNKNOWN, "none", "it reports nothing, and no rule knows its screen")
