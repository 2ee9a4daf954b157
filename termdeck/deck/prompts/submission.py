"""Type one prompt into an agent that is ready, and find out whether it took it."""

import re
import time

from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.deck.deck import Deck
from termdeck.deck.prompts.box_drafts import BoxDrafts
from termdeck.deck.prompts.keyboard import box, can_paste, is_ready, paste, press, within
from termdeck.deck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.deck.turns import TurnStarted

_PATIENCE_SECONDS = 15.0
_ENTER_SECONDS = 3.0
_ENTERS = 3
_ECHO_LENGTH = 20
_COMMAND_SECONDS = 1.0
_CLOCK_SLACK_SECONDS = 0.01


class Submission:
    def __init__(self, deck: Deck, session: Session, prompt: QueuedPrompt) -> None:
        self._deck, self._session, self._prompt = deck, session, prompt
        self._queue = deck.part(PromptQueue)
        self._turn_started = False
        self._last_key = session.last_input
        self._echoes_before = self._echoes()

    async def send(self) -> None:
        session, prompt = self._session, self._prompt
        if not can_paste(session, prompt.text):
            self._fail("this agent would take each line break for Enter")
            return
        prompt.sent_at, prompt.launch = time.time(), session.record.launches
        prompt.offset = session.offset
        try:
            await self._queue.mark_sending(prompt)
        except TermdeckError as error:
            self._fail(str(error))
            return
        if not self._undisturbed() or (session.profile.box and box(session) != ""):
            self._queue.mark(prompt, PromptStatus.QUEUED)
            return
        with self._deck.part(BoxDrafts).borrowed(session):
            # Enter follows only once the text is seen in the box: in a dialog it would approve.
            paste(self._deck, session, prompt.text)
            self._last_key = session.last_input
            if await within(_PATIENCE_SECONDS, lambda: self._pasted() or not self._undisturbed()):
                await self._enter()
            else:
                self._fail("its input box did not show the text")

    async def settle(self) -> None:
        """Find out what became of a prompt that was being typed when the last server died."""
        session, prompt = self._session, self._prompt
        if prompt.launch == session.record.launches and session.program:
            if is_ready(session) and not box(session) and not await self._logged():
                await within(_ENTER_SECONDS, lambda: not is_ready(session) or box(session))
            if session.state in (State.WORKING, State.BLOCKED) or await self._logged():
                self._queue.mark(prompt, PromptStatus.SUBMITTED)
                return
            if box(session) and self._undisturbed() and not session.last_input:
                with self._deck.part(BoxDrafts).borrowed(session):
                    await self._enter()
                return
            if session.offset == prompt.offset:
                self._queue.mark(prompt, PromptStatus.QUEUED)
                return
        await self._judge_by_log()

    async def _enter(self) -> None:
        session = self._session
        stop = self._deck.events.listen(TurnStarted, self._heard)
        try:
            for _ in range(_ENTERS if session.profile.box else 1):
                # An Enter may only close a list of completions; a spare one finds the box empty.
                if not (self._undisturbed() and self._pasted()):
                    break
                press(self._deck, session, ["enter"])
                self._last_key = session.last_input
                if await within(_ENTER_SECONDS, self._taken) and await self._await_turn():
                    return
            else:
                if await within(_PATIENCE_SECONDS, self._taken) and await self._await_turn():
                    return
        finally:
            stop()
        if session.program is None:
            await self._judge_by_log()
        else:
            self._fail("the agent did not take it, so look for it in the input box")

    async def _await_turn(self) -> bool:
        """False when the text is back: the box had only been redrawn, and the Enter was lost."""
        session, prompt = self._session, self._prompt
        # A command of the agent's own, such as /clear, may start no turn.
        is_command = prompt.text.startswith(("/", "!"))
        seconds = _PATIENCE_SECONDS if session.profile.box and not is_command else _COMMAND_SECONDS

        def is_back() -> bool:
            return not is_command and self._undisturbed() and bool(box(session))

        await within(seconds, lambda: self._turn_started or session.program is None or is_back())
        if self._turn_started or not session.profile.box:
            self._queue.mark(prompt, PromptStatus.SUBMITTED)
        elif is_back():
            return False
        elif is_command:
            self._queue.mark(prompt, PromptStatus.FINISHED)
        else:
            await self._judge_by_log()
        return True

    async def _judge_by_log(self) -> None:
        """A prompt goes again only where the agent's log would show it, and does not."""
        session, prompt = self._session, self._prompt
        program_is_gone = prompt.launch != session.record.launches or session.program is None
        if await self._logged():
            self._queue.mark(prompt, PromptStatus.SUBMITTED)
        elif program_is_gone and session.profile.log_format and self._would_be_logged():
            self._queue.mark(prompt, PromptStatus.QUEUED)
        else:
            self._fail("the agent did not confirm it, so look at its pane first")

    def _would_be_logged(self) -> bool:
        return bool(self._session.record.conversation) and self._prompt.text[0] not in "/!"

    async def _logged(self) -> bool:
        summary = await self._deck.part(Summaries).of(self._session)
        since = self._prompt.sent_at - _CLOCK_SLACK_SECONDS
        return summary is not None and summary.last_prompt_at >= since

    def _heard(self, started: TurnStarted) -> None:
        self._turn_started |= started.session is self._session

    def _undisturbed(self) -> bool:
        session = self._session
        return is_ready(session) and session.last_input == self._last_key

    def _pasted(self) -> bool:
        session = self._session
        if session.profile.box:
            return bool(box(session))
        return self._echoes() > self._echoes_before

    def _echoes(self) -> int:
        """With no box to read, the proof is that the text appears: a dialog would not show it."""
        shown = re.sub(r"[\W_]", "", "".join(self._session.terminal.text_rows()))
        ending = re.sub(r"[\W_]", "", self._prompt.text[-1000:])[-_ECHO_LENGTH:]
        return (shown.count(ending) if ending else 0) + shown.count("Pasted")

    def _taken(self) -> bool:
        return self._turn_started or not box(self._session)

    def _fail(self, problem: str) -> None:
        self._queue.mark(self._prompt, PromptStatus.FAILED, problem)
