"""Hand each agent its queued prompts, one turn at a time, at a moment when that is safe."""

import asyncio
import time

from termdeck.config.sections.prompts import PromptSettings
from termdeck.core.session import State
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Message
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, InputReleased, Started, StateChanged, Wanted
from termdeck.deck.turn_events import TurnEnded
from termdeck.inbox.signals import Signals
from termdeck.prompts.box_drafts import BoxDrafts
from termdeck.prompts.keyboard import box_text, has_menu, is_at_rest
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueueChanged, QueuedPrompt
from termdeck.prompts.replies import Replies
from termdeck.prompts.submission import Submission
from termdeck.watch.watches import Watches

_LEAST_PAUSE_SECONDS = 0.1
_ENLARGE_SECONDS = 3.0
"""The pause between two tries at an input box that shows only on a larger screen."""
_UNEXPLAINED_SECONDS = 1
_MENU_SECONDS = 0.5
_WAITS = {
    State.STARTING: "the agent is starting",
    State.WORKING: "the agent is working",
    State.BLOCKED: "the agent waits for an answer",
    State.UNKNOWN: "the agent does not look ready; `termdeck explain` says why",
    State.EXITED: "the agent has ended; `termdeck resume` runs it again",
}


class PromptSender:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._queue, self._drafts = deck.part(PromptQueue), deck.part(BoxDrafts)
        self._replies = deck.part(Replies)
        self._wakers: dict[str, asyncio.Event] = {}
        """One for each session that is being served."""
        deck.events.listen(QueueChanged, lambda changed: self._wake(changed.session_id))
        deck.events.listen(StateChanged, lambda changed: self._wake(changed.session.id))
        deck.events.listen(TurnEnded, lambda ended: self._wake(ended.session.id))
        deck.events.listen(Started, lambda started: self._wake(started.session.id))
        deck.events.listen(InputReleased, lambda released: self._wake(released.session.id))
        deck.events.listen(Closed, lambda closed: self._wake(closed.session.id))

    def _wake(self, session_id: str) -> None:
        if woken := self._wakers.get(session_id):
            woken.set()
        elif session := self._deck.sessions.open.get(session_id):
            self._wakers[session_id] = asyncio.Event()
            self._deck.events.spawn(self._serve(session))

    async def _serve(self, session: Session) -> None:
        """Runs while there is something to do, or to look at again soon."""
        woken = self._wakers[session.id]
        try:
            await session.restored.wait()
            while True:
                woken.clear()
                pause = await self._step(session)
                if pause is None and not woken.is_set():
                    return
                async with move_on_after(pause):
                    await woken.wait()
        finally:
            del self._wakers[session.id]

    async def _step(self, session: Session) -> float | None:
        """Do the next thing. Returns when to look again; None waits for a change of state."""
        queue, settings = self._queue, self._deck.settings[PromptSettings]
        if session.held_input is not None and session.state in (State.IDLE, State.STARTING):
            # No wait is explained, so that `prompt` returns only once it has been submitted.
            if queue.due(session.id):
                self._deck.events.emit(Wanted(session))
            return None
        if session.program and queue.due(session.id):
            await self._prepare(session)
        starting = session.state is State.STARTING
        for prompt in [] if starting else queue.having(session.id, PromptStatus.SENDING):
            await Submission(self._deck, session, prompt).settle()
            self._report_failure(session, prompt)
        queued, owed = queue.due(session.id), self._drafts.owed(session)
        submitted = queue.having(session.id, PromptStatus.SUBMITTED)
        drawing = session.last_output + settings.still_seconds - time.monotonic()
        if (queued or submitted) and session.state is State.UNKNOWN and drawing > 0:
            queue.explain_wait(session.id, _WAITS[State.UNKNOWN])
            return drawing
        for prompt in submitted:
            if await self._replies.collect(session, prompt):
                return 0
        if not (queued or owed):
            return None
        if queue.is_paused(session.id):
            queue.explain_wait(session.id, "a queued prompt is being edited")
            return None
        if not session.is_agent:
            queue.explain_wait(session.id, "no agent runs in this session now")
            return None
        takes_draft = owed and not queued and session.state is State.WORKING and session.profile.box
        if is_at_rest(session) and has_menu(session):
            # Its state may be `unknown` with and without the menu, so no event tells of its end.
            queue.explain_wait(session.id, "the agent shows a menu")
            return _MENU_SECONDS
        if not is_at_rest(session) and not takes_draft:
            queue.explain_wait(session.id, _WAITS[session.state])
            return None
        since = min(time.monotonic() - session.last_input, time.time() - session.state_since)
        if 0 <= since < settings.settle_seconds:
            return settings.settle_seconds - since
        if self._drafts.is_being_typed(session):
            queue.explain_wait(session.id, "you are typing in its input box")
        elif session.held_input is not None:
            return None  # The keys that woke it go first.
        elif session.size_held:
            pass  # The box may be gone again when the closer look ends.
        elif self._is_being_answered(session):
            pass  # If that is a denial, the queue is about to be held.
        elif (
            session.profile.box
            and box_text(session) is None
            and (watch := self._deck.part(Watches).of(session.id))
        ):
            async with watch.room_to_type():
                enlarged = session.size_held
                await self._type(session)
            if enlarged and queue.due(session.id):
                return _ENLARGE_SECONDS
        else:
            await self._type(session)
        return max(settings.settle_seconds, _LEAST_PAUSE_SECONDS)

    async def _prepare(self, session: Session) -> None:
        preparing = asyncio.gather(*(prepare(session) for prepare in self._deck.before_prompt))
        if not (await asyncio.wait([preparing], timeout=_UNEXPLAINED_SECONDS))[0]:
            self._queue.explain_wait(session.id, "the first checkpoint is being taken")
        await preparing

    def _is_being_answered(self, session: Session) -> bool:
        signals = self._deck.part(Signals)
        return any(one.session == session.id for one in map(signals.get, signals.deciding) if one)

    async def _type(self, session: Session) -> None:
        if session.profile.box and box_text(session) is None:
            self._queue.explain_wait(session.id, "its input box is not on the screen")
        elif queued := self._queue.due(session.id):
            await self._deliver(session, queued[0])
        elif self._drafts.owed(session):
            await self._drafts.put_back(session)

    async def _deliver(self, session: Session, prompt: QueuedPrompt) -> None:
        if not self._drafts.held(session):
            self._replies.prepare(session)
            await Submission(self._deck, session, prompt).send()
            self._replies.expect(session)
            self._report_failure(session, prompt)
        elif not (self._drafts.is_exact(session) and await self._drafts.set_aside(session)):
            self._queue.explain_wait(session.id, "its input box holds a draft; send or clear that")

    def _report_failure(self, session: Session, prompt: QueuedPrompt) -> None:
        if prompt.status is PromptStatus.FAILED:
            name = session.label
            text = f"prompt {prompt.id} was not submitted to {name}: {prompt.problem}"
            self._deck.events.emit(Message(text, error=True))
