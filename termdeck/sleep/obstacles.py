"""Why an agent must stay awake. Each reason completes "NAME cannot sleep: ..."."""

import asyncio

from termdeck.core.session import State
from termdeck.core.text import listed
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.inbox.signals import Signals
from termdeck.prompts.box_drafts import BoxDrafts
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.keyboard import box_text, has_menu
from termdeck.prompts.queue import PromptQueue, PromptStatus
from termdeck.sleep.jobs import background_jobs
from termdeck.watch.watches import Watches

_MOST_JOBS_NAMED = 3
_BY_STATE = {
    State.STARTING: "it is starting",
    State.WORKING: "it is working",
    State.BLOCKED: "it waits for an answer",
    State.ERROR: "its last turn failed, and may be tried again",
    State.UNKNOWN: "it does not look idle; `termdeck explain` says why",
}


def plain_obstacle(deck: Deck, session: Session) -> str:
    """What can be told from memory, at this very moment. Empty if there is nothing."""
    return _of_its_kind(session) or _of_its_work(deck, session) or _of_the_user(deck, session)


def _of_its_kind(session: Session) -> str:
    record, profile = session.record, session.profile
    if session.program is None:
        return "it has ended" if record.ended_at else _BY_STATE[State.STARTING]
    if not session.is_agent:
        return "it runs no agent"
    if session.guarded or record.worker:
        return "it is driven by a plan"
    if profile.name != record.agent:
        return (
            "its agent was started by a shell, whose aliases and variables could not be given "
            f"again; one from `termdeck new --agent {profile.name}` can sleep"
        )
    if record.image:
        return "its container would be removed, with all that runs or was installed in it"
    if not profile.resume:
        return f"{profile.name} cannot resume a conversation"
    if gap := profile.gaps.get("sleep"):
        return gap
    if not (profile.choices or profile.fixed_mode):
        return (
            "termdeck cannot see its permission mode, so it might wake with a wider one; if "
            f"nothing inside it changes the mode, set `agents.{profile.name}.fixed_mode = true`"
        )
    return ""


def _of_its_work(deck: Deck, session: Session) -> str:
    if (watch := deck.part(Watches).of(session.id)) is None:
        return _BY_STATE[State.STARTING]
    if watch.verdict.retrying:
        return "it is about to try a failed call again"
    if session.state is State.WORKING and watch.verdict.source == "log":
        return watch.verdict.reason
    # The state follows the screen only after a moment.
    for state in (session.state, watch.judge().state):
        if state is not State.IDLE:
            return _BY_STATE[state]
    if session.facts.requests or watch.offers.waiting() or _asks(deck, session):
        return _BY_STATE[State.BLOCKED]
    if has_menu(session) or (session.profile.box and box_text(session) is None):
        return "its input box is not on the screen"
    return ""


def _asks(deck: Deck, session: Session) -> bool:
    return any(one.session == session.id for one in deck.part(Signals).pending())


def _of_the_user(deck: Deck, session: Session) -> str:
    queue, drafts = deck.part(PromptQueue), deck.part(BoxDrafts)
    if queue.waiting(session.id):
        return "a prompt waits in its queue"
    if queue.having(session.id, PromptStatus.SUBMITTED):
        return "a prompt has only just been submitted"
    if box_text(session) or drafts.held(session) or drafts.owed(session):
        return "its input box holds a draft"
    if deck.part(ComposerDrafts).composer(session.id):
        return "the composer holds a draft for it"
    if session.unseen:
        return "its last turn is unseen; look at its pane first"
    return "its last turn was cut off; `termdeck go-on` continues it" if session.was_cut_off else ""


async def hidden_obstacle(deck: Deck, session: Session) -> str:
    """What only its log and its processes tell."""
    record, profile = session.record, session.profile
    summary = await deck.part(Summaries).of(session)
    if summary and summary.subagents_running:
        return "a subagent works on"
    # An agent that was never prompted has nothing to resume, and simply starts afresh.
    if record.conversation is None and (record.task or record.used_conversation):
        return "its conversation is not known, so it could not be resumed"
    if record.conversation and record.conversation == record.used_conversation and not summary:
        return "the log of its conversation is missing, so it could not be resumed"
    if not (profile.log_format or record.task):
        return "it has had no turn, so there may be nothing to resume"
    if program := session.program:
        others = {one.program.pid for one in deck.sessions if one.program and one is not session}
        shared = profile.daemon_arguments
        if jobs := await asyncio.to_thread(
            background_jobs, session.id, program.pid, others, shared
        ):
            return f"it has a background job: {listed(jobs[:_MOST_JOBS_NAMED])}"
    if any(report.state == "working" for report in session.reports.values()):
        return "it reports a background job"
    return ""
