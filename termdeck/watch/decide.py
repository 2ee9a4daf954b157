"""Decide what state a program is in and what it asks. Nothing here has a clock, I/O or state.

`decide` runs at each look. `pair_offers` runs at each report, and `decide_questions` after a look.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from termdeck.agents.channel import ChannelState, Offer
from termdeck.agents.dialogs import Dialog
from termdeck.agents.profile import Profile
from termdeck.agents.request import Request, plan_title
from termdeck.agents.verdict import Verdict
from termdeck.agents.view import squashed
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.deck.resume import RESTARTED, WOKEN
from termdeck.terminal.effects import ProgramReport
from termdeck.watch import timing
from termdeck.watch.evidence import CloserLook, Conclusion, RequestStep, Sighting, WatchEvidence

AT_REST = (State.IDLE, State.ERROR)
_DIVIDER = re.compile(rf"^── (?:{RESTARTED}|{WOKEN}) .*", re.MULTILINE)

_ROOMY_COLUMNS, _ROOMY_LINES = 100, 30
_UNKNOWN_DIALOG_LINES = 20
_NAMED_BY = 40
"""A report names a request by this many characters of its text, at least."""


def decide(facts: WatchEvidence) -> Conclusion:
    result = _decide_state(facts)
    return result if result.too_early else _decide_request(facts, result)


def _decide_state(facts: WatchEvidence) -> Conclusion:
    result = Conclusion(facts.seen, facts.doubts)
    # A dialog outside a turn, such as one about trust, may be a part of the start.
    if facts.state is not State.UNKNOWN and (facts.in_turn or facts.state is not State.BLOCKED):
        result = result.noting(just_started=facts.state is State.STARTING)
    if not facts.profile.program:
        return replace(result, verdict=_of_plain_program(facts))
    if facts.waits_on_offer:
        return replace(result, verdict=replace(facts.seen, state=State.BLOCKED))
    starting = (_await_start, _await_conversation, _await_first_turn)
    for rule in (_skip_old_dialog, _look_closer, *starting, _doubt):
        result = rule(facts, result)
        if result.too_early:
            return result
    return _work_without_box(facts, result)


def _work_without_box(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    """Outside a turn it may also be starting, or have given its screen to the user's editor."""
    rested = facts.doubts.has_rested and facts.state is not State.STARTING
    rested = rested or facts.state in AT_REST
    result = result.noting(has_rested=rested)
    if _has_hidden_box(facts, result.verdict) and (
        facts.in_turn or facts.prompt_submitted or (rested and not facts.alternate)
    ):
        return replace(result, verdict=Verdict(State.WORKING, "screen", "it shows no input box"))
    return result


def _has_hidden_box(facts: WatchEvidence, verdict: Verdict) -> bool:
    return facts.profile.hides_box and verdict.source == "none"


def _of_plain_program(facts: WatchEvidence) -> Verdict:
    at_prompt = facts.is_shell and not facts.has_job
    # At its prompt, a shell may show `[y/N]` only because that is being typed.
    only_typed = facts.seen.dialog and at_prompt and facts.mid_line and not facts.posted
    if facts.seen.state is not State.UNKNOWN and not only_typed:
        return facts.seen
    if at_prompt:
        return Verdict(State.IDLE, "process", "the shell has no job in the foreground")
    what = "a job has the foreground" if facts.is_shell else "its program is running"
    return Verdict(State.WORKING, "process", what)


def _skip_old_dialog(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    unreported = result.verdict.source == "screen" and result.verdict.state is State.BLOCKED
    lingers = unreported and facts.report and facts.now - facts.released_at < timing.LINGER
    return result.postponed(timing.RECHECK) if lingers else result


def needs_room(
    profile: Profile,
    size: tuple[int, int],
    verdict: Verdict,
    report: ProgramReport | None,
    channel: ChannelState,
) -> bool:
    """Whether a larger screen may show what this one does not."""
    if not profile.reading_columns:
        return False
    if verdict.dialog:
        return verdict.dialog.cramped
    small = size[0] < _ROOMY_COLUMNS or size[1] < _ROOMY_LINES
    # A channel tells of no menu, and a small screen can lose the input box.
    unsaid = report is None or (channel.report is not None and verdict.state is State.UNKNOWN)
    # Behind an empty input box, a dialog that is reported has yet to be drawn.
    hides_dialog = verdict.state is State.BLOCKED and verdict.draft != ""
    return hides_dialog or (small and unsaid and verdict.draft is None)


def _look_closer(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    seen, now, last = facts.seen, facts.now, facts.doubts.closer
    if last and last.releases != facts.releases:
        last = None
    if facts.just_enlarged:
        # If the wait ended meanwhile, the larger screen showed a request that is gone.
        result = result.noting(cramped_since=None).again(timing.BETWEEN_ENLARGINGS)
        return replace(result, verdict=last.verdict) if last else replace(result, too_early=True)
    if not needs_room(facts.profile, facts.size, seen, facts.report, facts.channel):
        return result.noting(cramped_since=None)
    shown = squashed(seen.dialog.shown if seen.dialog else facts.text)
    glance, tries = (facts.report, shown), 0
    # With no report to tell of it, a key may have brought another dialog that looks the same here.
    answered = last and last.verdict.dialog and not facts.report and facts.last_input > last.at
    if last and last.glance == glance and not answered:
        result, tries = replace(result, verdict=last.verdict), last.tries
        found = last.verdict.dialog
        was_drawn = not found.stale if found else last.verdict.draft is not None
        if was_drawn or tries >= timing.ENLARGE_TRIES:
            return result
        if (wait := last.at + tries * timing.ENLARGE_BACKOFF - now) > 0:
            return result.again(wait)
    if not shown:
        return result
    verdict, since = result.verdict, facts.doubts.cramped_since or now
    result = result.noting(cramped_since=since)
    waits = verdict.dialog or verdict.state is State.BLOCKED
    pause = timing.TYPING_PAUSE_FOR_DIALOG if waits else timing.TYPING_PAUSE
    if (
        now - facts.last_input < pause
        or (not verdict.dialog and now - since < timing.DIALOG_AFTER_REPORT)
        or (last and now - last.at < timing.BETWEEN_ENLARGINGS)
    ):
        return result.postponed(timing.RETRY)
    wanted = CloserLook(facts.releases, glance, verdict, now, tries + 1)
    return replace(result, too_early=True, enlarge=wanted)


def own_text(screen: str) -> str:
    """Without what the session's last program has left above the divider."""
    return _DIVIDER.split(screen)[-1].strip("\n")


def _await_start(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    if result.verdict.state is not State.UNKNOWN or facts.state is not State.STARTING:
        return result
    drawn = own_text(facts.text) and facts.now - facts.last_output > timing.START_DRAWN
    if drawn or facts.now - facts.began_at > timing.START:
        return result
    return result.postponed(timing.START_RECHECK)


def _await_conversation(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    """Told to resume, an agent may show a blank conversation first, which would take a prompt."""
    profile, title = facts.profile, facts.profile.conversation_title
    if result.verdict.state is not State.IDLE or not result.doubts.just_started:
        return result
    resumes = profile.resume and profile.resume[0] in facts.arguments
    has_history = resumes or _has_first_prompt(facts)
    if shown := profile.conversation_shown if has_history else profile.start_shown:
        loading = not shown.search(own_text(facts.text))
    elif resumes and title and "name" in title.groupindex:
        loading = not ((match := title.search(facts.title)) and any(match.groupdict().values()))
    else:
        loading = False
    if not loading:
        return result
    since = facts.doubts.unnamed_since or facts.now
    result = result.noting(unnamed_since=since)
    blank = profile.box and profile.box.placeholder and profile.box.placeholder.search(facts.text)
    # A low screen may have no room for more than the box.
    is_low = shown and facts.size[1] < _ROOMY_LINES
    is_sure = has_history and (blank or (shown and resumes)) and not is_low
    patience = timing.CONVERSATION_LOAD if is_sure else timing.CONVERSATION_NAME
    return result.postponed(timing.SLOW_RECHECK) if facts.now - since < patience else result


def _has_first_prompt(facts: WatchEvidence) -> bool:
    wanted = {word.partition("=")[0] for word in facts.profile.prompt} - {"{prompt}"}
    return bool(wanted) and wanted <= {word.partition("=")[0] for word in facts.arguments}


def _await_first_turn(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    """An agent may look idle before it takes up the prompt on its command line."""
    # Of an agent that never reports, a quick turn may be over already.
    before_turn = facts.report.state == "idle" if facts.report else facts.profile.reports_done
    is_ready = before_turn and result.verdict.state is State.IDLE
    if not (is_ready and result.doubts.just_started and _has_first_prompt(facts)):
        return result.noting(ready_since=None)
    since = facts.doubts.ready_since or facts.now
    result = result.noting(ready_since=since)
    return (
        result.postponed(timing.SLOW_RECHECK) if facts.now - since < timing.FIRST_TURN else result
    )


def _doubt(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    verdict, since = result.verdict, facts.doubts.weak_since or facts.now
    ends_turn = facts.in_turn and verdict.source == "screen" and verdict.state in AT_REST
    at_work = _has_hidden_box(facts, verdict) and (facts.in_turn or facts.prompt_submitted)
    weak = (verdict.state is State.UNKNOWN and not at_work) or ends_turn
    if weak and verdict.state is not facts.state and facts.now - since < timing.DOUBT:
        return result.noting(weak_since=since).postponed(timing.RECHECK)
    return result.noting(weak_since=None)


def _decide_request(facts: WatchEvidence, result: Conclusion) -> Conclusion:
    """Of the request that the screen shows, where no channel has brought it."""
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


@dataclass(frozen=True)
class Pairing:
    """Which offer the agent's own dialog is about."""

    wait: object = None
    """Tells one dialog from the next. None while there is none."""
    offer: Offer | None = None
    answered: tuple[Offer, ...] = ()
    """Those that the user has answered in the pane."""
    look_again: float | None = None


def pair_offers(
    last: Pairing,
    arrivals: Mapping[Offer, tuple[float, int]],
    wait: object,
    said: str,
    releases: int,
    now: float,
) -> Pairing:
    """If the user answers in the pane, Claude Code never ends the hook. Only the dialog ends.

    `arrivals` has when each offer came, and the releases by then. `said` is the dialog's text.
    """
    if last.offer and wait == last.wait:
        return Pairing(wait, last.offer)
    answered = (last.offer,) if last.offer else ()
    shown = [offer for offer in arrivals if offer.in_pane and offer is not last.offer]
    if wait is not None:
        named = [
            one for one in shown if squashed(one.requests[0].text)[:_NAMED_BY] in squashed(said)
        ]
        return Pairing(wait, next(iter(named or shown), None), answered)
    # Some dialog has ended since these came, and none has followed that could be their own.
    passed = [offer for offer in shown if arrivals[offer][1] != releases]
    overdue = (offer for offer in passed if now - arrivals[offer][0] > timing.DIALOG_AFTER_HOOK)
    again = timing.DIALOG_AFTER_HOOK / 2 if passed else None
    return Pairing(answered=(*answered, *overdue), look_again=again)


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
