"""Decide what state a program is in and what it asks. Nothing here has a clock, I/O or state."""

import re
from dataclasses import replace

from termdeck.agents.channel import ChannelState
from termdeck.agents.profile import Profile
from termdeck.agents.verdict import Verdict
from termdeck.agents.view import squashed
from termdeck.core.session import State
from termdeck.deck.resume import RESTARTED, WOKEN
from termdeck.terminal.effects import ProgramReport
from termdeck.watch import timing
from termdeck.watch.decide_request import decide_request
from termdeck.watch.evidence import (
    AT_REST,
    CloserLook,
    Conclusion,
    WatchEvidence,
)

_DIVIDER = re.compile(rf"^── (?:{RESTARTED}|{WOKEN}) .*", re.MULTILINE)

_ROOMY_COLUMNS, _ROOMY_LINES = 100, 30


def decide(facts: WatchEvidence) -> Conclusion:
    result = _decide_state(facts)
    return result if result.too_early else decide_request(facts, result)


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
