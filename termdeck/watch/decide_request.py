"""Decide what to do about a request that only the screen shows. It has no clock, I/O or state."""

from dataclasses import replace
from typing import Literal

from termdeck.agents.dialogs import Dialog
from termdeck.agents.profile import Profile
from termdeck.agents.request import Request, plan_title
from termdeck.agents.verdict import Verdict
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.watch import timing
from termdeck.watch.evidence import AT_REST, Conclusion, RequestStep, Sighting, WatchEvidence

_UNKNOWN_DIALOG_LINES = 20


def decide_request(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    verdict, posted = result.verdict, facts.posted
    blocked = verdict.state is State.BLOCKED
    dialog = verdict.dialog if verdict.dialog and verdict.dialog.rule.blocking else None
    if posted and facts.answering:
        return result.again(timing.RECHECK)
    if facts.waits_on_offer:
        return replace(result, step=RequestStep.CLEAR)
    if posted and posted.releases == facts.releases:
        if dialog:
            result, stands = result.noting(missed=0), _is_same_dialog(posted, dialog, facts.size[0])
        elif _may_be_redrawing(facts, posted):
            result = result.noting(missed=facts.doubts.missed + 1).again(timing.RECHECK)
            stands = blocked or result.doubts.missed < timing.DRAWING_LOOKS
        else:
            stands = blocked
        if stands:
            return result
    if not (dialog or blocked):
        return replace(result, step=RequestStep.CLEAR)
    sighting, noticed = Sighting(dialog, facts.releases, facts.size[0], facts.now), facts.noticed
    if noticed and (noticed.releases, noticed.fingerprint) == (
        facts.releases,
        sighting.fingerprint,
    ):
        sighting = replace(sighting, shown_at=noticed.shown_at)
    step, request = _read_request(facts, verdict, dialog, waited=facts.now - sighting.shown_at)
    return replace(result, step=step, sighting=sighting, request=request)


def _is_same_dialog(posted: Sighting, dialog: Dialog, columns: int) -> bool:
    if not posted.dialog or posted.fingerprint != dialog.fingerprint:
        return False
    return dialog.line == posted.dialog.line or columns != posted.columns


def _may_be_redrawing(facts: WatchEvidence, posted: Sighting) -> bool:
    """A prompt in scrolling output is never drawn again."""
    scrolls = posted.dialog and posted.dialog.line is not None
    return facts.now - facts.last_output < timing.DRAWING and not scrolls


def _read_request(
    facts: WatchEvidence, verdict: Verdict, dialog: Dialog | None, waited: float
) -> tuple[RequestStep, Request | None]:
    if dialog is None:
        # An agent holds its dialog back for as long as the user types.
        patience = timing.BETTER_TEXT if facts.profile.box else timing.BETTER_TEXT_BRIEFLY
        due = min(waited, facts.now - facts.last_input) >= patience
        return RequestStep.POST, _unexplained_request(facts, verdict) if due else None
    begins_turn = facts.prompt_submitted and verdict.state is State.BLOCKED
    in_turn = (facts.in_turn or begins_turn) and dialog.line is None
    expected = facts.channel_always_open or (in_turn and facts.channel.connected)
    if (expected and waited < timing.CHANNEL) or (dialog.guessed and waited < timing.BETTER_TEXT):
        return RequestStep.POST, None
    if dialog.rule.peek:
        return RequestStep.PEEK, None
    shown = dialog.request
    if dialog.rule.plan != "none" and shown.detail:
        shown = replace(shown, text=plan_title(shown.detail), plan=shown.detail, detail="")
    elif shown.text == dialog.rule.name and verdict.reported_message:
        shown = replace(shown, text=verdict.reported_message, source="report")
    if _may_be_logged(dialog, facts.profile, in_turn):
        patience = timing.BETTER_TEXT_BRIEFLY if shown.complete else timing.BETTER_TEXT
        return RequestStep.SEARCH_LOG, shown if waited >= patience else None
    return RequestStep.POST, shown if dialog.line is None or waited > timing.PROMPT_LINE else None


def _unexplained_request(facts: WatchEvidence, verdict: Verdict) -> Request:
    permission = facts.report and facts.report.kind == "permission"
    return Request(
        SignalKind.APPROVAL if permission else SignalKind.QUESTION,
        verdict.message or "It waits for you in its pane",
        source="report",
        detail="\n".join(facts.text.strip("\n").splitlines()[-_UNKNOWN_DIALOG_LINES:]),
    )


def _may_be_logged(dialog: Dialog, profile: Profile, in_turn: bool) -> bool:
    if dialog.rule.plan != "none":
        return True  # A plan may be proposed after its turn has ended.
    if dialog.rule.at_cursor:
        acts = bool(dialog.request.command or dialog.request.paths)
        return acts and profile.logs_requests != "none"
    if dialog.guessed or not in_turn:
        return False
    edits = bool(dialog.request.paths or dialog.request.mcp_tool)
    return profile.logs_requests == "all" or (profile.logs_requests == "edits" and edits)


def decide_questions(
    verdict: Verdict, waiting: bool, count: int, dropped: bool, missed_for: float
) -> Literal["read", "shown", "dropped", "missed", "gone", "unchanged"]:
    """What has become of the questions that do not block the agent; see `OpenQuestions`."""
    if (dialog := verdict.dialog) and not dialog.rule.blocking:
        return "read" if dropped or not dialog.count or dialog.count != count else "shown"
    if not waiting or verdict.state in (State.BLOCKED, State.UNKNOWN):
        return "unchanged"
    if verdict.state in AT_REST and (count or dropped):
        return "dropped"
    return "gone" if dropped or missed_for > timing.QUESTIONS_GONE else "missed"
