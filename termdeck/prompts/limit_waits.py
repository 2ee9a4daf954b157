"""Remember the usage limit that each agent has met, and tell it to go on once that resets.

The limit is in the session's record, so it outlives the server and the agent's process. It is
dropped when the user moves on: by a prompt of their own, another conversation, or ending the agent.
"""

import math
import time
from dataclasses import replace
from typing import Any

from termdeck.agents.view import view_of
from termdeck.config.sections.limits import LimitSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.session import State, UsageLimit
from termdeck.core.timers import Alarm
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed, Message
from termdeck.deck.facts import AtReset
from termdeck.deck.gauges import Gauges
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended, Printed
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnEnded, TurnOutcome, TurnStarted
from termdeck.prompts.holds import LEADING_KEY, LIMIT_HOLD
from termdeck.prompts.keyboard import box_text, is_at_rest, press
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.watch.events import LimitChanged

GO_ON_AT_RESET = (
    "A usage limit stopped you, and should be over now. Check what state your last action left "
    "things in, and then go on with the task."
)
MOST_TRIES = 24

_DOUBLINGS = 4
_MENU_SECONDS = 5.0
"""How long leaving a menu may take."""
_CLOCK_SECONDS = 20.0
"""The longest wait between looks at the time: timers stand still while a laptop sleeps."""


@dataclass(frozen=True)
class LimitMet:
    """A limit has just been noted in the session's record, or has stopped it once more."""

    session: Session


def due_at(limit: UsageLimit, settings: LimitSettings) -> float:
    """When to tell the agent to go on."""
    # A time of day has its seconds left off, so that minute has to be over.
    reset = (limit.resets_at or 0) + (60 if (limit.resets_at or 0) % 60 == 0 else 1)
    retry = limit.met_at + settings.retry_minutes * 60 * (1 << min(limit.tries, _DOUBLINGS))
    if reset <= limit.met_at:
        return retry
    # A stated time that has proved wrong before no longer shortens the wait.
    return max(reset, retry) if limit.tries else reset


class LimitWaits:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._queue = deck, deck.part(PromptQueue)
        self._alarm = Alarm(self._look)
        self._looking = self._any_limited = False
        self._menu_keys: dict[str, float] = {}
        """By session, when the key was pressed that leaves its menu."""
        listen = deck.events.listen
        listen(LimitChanged, lambda changed: self._limit_changed(changed.session))
        listen(TurnStarted, lambda started: self._turn_started(started.session))
        listen(TurnEnded, self._turn_ended)
        listen(Ended, lambda ended: self._ended(ended.session))
        listen(Closed, lambda closed: self.drop(closed.session))
        listen(Printed, lambda printed: self._printed(printed.session))
        listen(Changed, self._changed)
        listen(Reloaded, self._look)

    def choose(self, session: Session, go_on: bool) -> None:
        """The user's word on a limited session. It overrides the setting."""
        waited_in = session.record.launches if _says_it_goes_on(session) else 0
        self._change(session, go_on=go_on, waited_in=waited_in, tries=0)

    def drop(self, session: Session) -> None:
        if session.record.limit:
            told = self._told(session)
            if told and told.status in (PromptStatus.QUEUED, PromptStatus.FAILED):
                self._queue.remove(told.id)
            self._menu_keys.pop(session.id, None)
            session.record.limit = None
            self._deck.sessions.save(session.record)
            self._deck.sessions.set_facts(session, at_reset=None)

    def _is_leaving_menu(self, session: Session) -> bool:
        """That can look like a short turn of its own, which ends in the same old error."""
        return bool(session.limit) and self._menu_keys.get(session.id) == session.last_input

    def _limit_changed(self, session: Session) -> None:
        before, facts, now = session.record.limit, session.facts, time.time()
        if session.guarded or self._is_leaving_menu(session):  # A run minds its own workers.
            return
        if not facts.limited:
            if session.limit and session.state is State.WORKING:  # Its own retry got through.
                self.drop(session)
        elif session.limit:
            self._change(session, resets_at=facts.resets_at or session.limit.resets_at)
        elif not ((told := self._told(session)) and told.status is PromptStatus.QUEUED):
            session.record.limit = UsageLimit(
                session.profile.name,
                session.record.conversation,
                now,
                facts.resets_at,
                go_on=before.go_on if before else None,
                tries=before.tries + 1 if before and before.lasts(now) else 0,
            )
            self._note_own_wait(session)
            self._deck.sessions.save(session.record)
            self._deck.events.emit(LimitMet(session))
            if session.record.limit and session.record.limit.tries == MOST_TRIES:
                gave_up = f"{session.label} is still limited after {MOST_TRIES} tries, and waits"
                self._deck.events.emit(Message(f"{gave_up} for you", error=True))

    def _printed(self, session: Session) -> None:
        if session.record.limit and session.profile.goes_on_itself:
            self._note_own_wait(session)
            self._look()

    def _note_own_wait(self, session: Session) -> None:
        limit, launch = session.record.limit, session.record.launches
        if limit and limit.waited_in != launch and _says_it_goes_on(session):
            self._change(session, waited_in=launch)

    def _turn_started(self, session: Session) -> None:
        limit, told = session.record.limit, self._told(session)
        if not limit or (told and told.status in (PromptStatus.SENDING, PromptStatus.SUBMITTED)):
            return
        if self._is_leaving_menu(session):
            return
        # An agent may look busy while it resumes, with nothing typed. That is no new turn.
        is_typed = session.last_input and session.state is not State.STARTING
        if is_typed or session.state is State.ERROR:
            typed_at = time.time() - (time.monotonic() - session.last_input)
            if limit.waited_in and (typed_at < limit.met_at or not session.last_input):
                self._queue.resume(session.id, LIMIT_HOLD)  # It has gone on by itself.
            self.drop(session)

    def _turn_ended(self, ended: TurnEnded) -> None:
        limit, outcome = ended.session.record.limit, ended.outcome
        got_through = limit and limit.told_at and outcome is not TurnOutcome.FAILED
        called_off = outcome is TurnOutcome.INTERRUPTED and not self._is_leaving_menu(ended.session)
        if got_through or called_off:
            self.drop(ended.session)

    def _ended(self, session: Session) -> None:
        if session.state is State.EXITED and not session.record.interrupted:
            self.drop(session)

    def _changed(self, changed: Changed) -> None:
        touched = self._deck.sessions.touched_by(changed)
        if self._any_limited or any(one.record.limit for one in touched):
            self._look()

    def _look(self, _event: object = None) -> None:
        if self._looking:  # What it does emits `Changed` too.
            return
        self._looking = True
        try:
            limited = [one for one in self._deck.sessions if one.record.limit]
            self._any_limited = bool(limited)
            dues = [due for one in limited if one.record.limit and (due := self._serve(one))]
        finally:
            self._looking = False
        self._alarm.cancel()
        if dues:
            self._alarm.after(min(_CLOCK_SECONDS, max(1.0, min(dues) - time.time())))

    def _serve(self, session: Session) -> float | None:
        """Do what is due. Returns when more will be."""
        noted, now = session.record.limit, session.record.with_typed_agent()
        if noted and noted.conversation is None and now.conversation:
            self._change(session, conversation=now.conversation)
        elif noted and (
            now.agent != noted.agent or now.conversation not in (None, noted.conversation)
        ):
            self.drop(session)
        if session.limit and not session.limit.resets_at:
            windows = self._deck.part(Gauges).windows(session)
            spent = (one for one in windows if one.used_percent >= 100)
            if ends := [one.resets_at for one in spent if one.resets_at]:
                self._change(session, resets_at=max(ends))
        settings, limit = self._deck.settings[LimitSettings], session.limit
        plan = _plan(session, limit, settings) if limit else None
        self._deck.sessions.set_facts(session, at_reset=plan)
        if not (limit and plan is AtReset.TOLD):
            return None
        if (due := due_at(limit, settings)) > time.time():
            return due
        if not is_at_rest(session) or self._queue.is_paused(session.id):
            return None
        if time.monotonic() - self._menu_keys.get(session.id, -math.inf) < _MENU_SECONDS:
            return due
        if key := _way_out_of_menu(session):
            press(self._deck, session, [key])
            self._menu_keys[session.id] = session.last_input
            return due
        self._tell(session, limit)
        return None

    def _tell(self, session: Session, limit: UsageLimit) -> None:
        # The prompt is stored first, under a key, so that a crash in between adds no second one.
        if not self._told(session):
            self._queue.resume(session.id, LIMIT_HOLD)
            self._queue.add_first(session.id, self._go_on(session), _key(limit))
        self._change(session, told_at=time.time())
        self._deck.sessions.set_facts(session, at_reset=None)

    def _go_on(self, session: Session) -> str:
        summary = self._deck.part(Summaries).last_read(session)
        if not (session.profile.drops_failed_prompt and summary and summary.last_prompt):
            return GO_ON_AT_RESET
        if summary.last_prompt.startswith(GO_ON_AT_RESET):
            return summary.last_prompt
        return f"{GO_ON_AT_RESET} In case you have lost it, it was:\n\n{summary.last_prompt}"

    def _told(self, session: Session) -> QueuedPrompt | None:
        limit = session.record.limit
        return self._queue.keyed(session.id, _key(limit)) if limit else None

    def _change(self, session: Session, **fields: Any) -> None:
        if limit := session.record.limit:
            session.record.limit = replace(limit, **fields)
            self._deck.sessions.save(session.record)


def _key(limit: UsageLimit) -> str:
    return f"{LEADING_KEY}limit-{limit.met_at}"


def _says_it_goes_on(session: Session) -> bool:
    sign = session.profile.goes_on_itself
    return bool(session.program and sign and sign.find(view_of(session.terminal)))


def _way_out_of_menu(session: Session) -> str | None:
    """None unless its menu for a limit is open. Enter could buy an upgrade there."""
    pattern = session.profile.limit_menu
    menu = pattern and box_text(session) is None and pattern.search(view_of(session.terminal).text)
    return menu.groupdict().get("key") or "esc" if menu else None


def _plan(session: Session, limit: UsageLimit, settings: LimitSettings) -> AtReset | None:
    # For a moment after its error it is still working, but only one that retries is stalled.
    if session.state is State.WORKING and (session.facts.stalled or not session.facts.limited):
        return AtReset.ITSELF if session.facts.limited else None
    if limit.waited_in == session.record.launches and session.program:
        # If its own wait is gone from the screen, the user has called that off.
        return AtReset.ITSELF if _says_it_goes_on(session) else None
    wanted = settings.go_on if limit.go_on is None else limit.go_on
    return AtReset.TOLD if wanted and limit.tries < MOST_TRIES else None
