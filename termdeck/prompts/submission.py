"""Type one prompt into an agent that is ready, and find out whether it took it."""

import asyncio
import os
import time

from termdeck.core.errors import TermdeckError
from termdeck.core.session import State
from termdeck.core.text import one_line
from termdeck.core.timers import holds_within
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.summaries import Summaries
from termdeck.deck.turn_events import TurnStarted
from termdeck.prompts.box_drafts import BoxDrafts
from termdeck.prompts.echo import PromptEcho
from termdeck.prompts.images import as_dropped, check_image, without_images
from termdeck.prompts.keyboard import (
    await_quiet,
    box_text,
    can_paste,
    is_at_rest,
    is_ready,
    paste,
    press,
    submit_key,
)
from termdeck.prompts.pasting import looks_like_command, pastes_for, slash_command
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.prompts.slash_commands import SlashCommandRun

_PATIENCE_SECONDS = 15.0
_IMAGES_SECONDS = 60.0
"""On a busy machine, an agent may take this long to begin a turn that has pictures."""
_ENTER_SECONDS = 3.0
_ENTERS = 3
_DRAWN_SECONDS = 0.2
"""A screen that has been still for this long shows all that came of the last keys."""
_COMMAND_SECONDS = 1.0


class Submission:
    def __init__(self, deck: Deck, session: Session, prompt: QueuedPrompt) -> None:
        self._deck, self._session, self._prompt = deck, session, prompt
        self._queue = deck.part(PromptQueue)
        self._command: SlashCommandRun | None = None
        self._turn_started = False
        self._last_key = session.last_input
        takes_images = session.profile.image_label and session.profile.box
        self._text, self._images = (
            without_images(prompt.text) if takes_images else (prompt.text, [])
        )
        self._echo = PromptEcho(session, self._text)

    async def send(self) -> None:
        session, prompt = self._session, self._prompt
        if not can_paste(session, prompt.text):
            self._fail("this agent would take each line break for Enter")
            return
        prompt.sent_at, prompt.launch = time.time(), session.record.launches
        prompt.offset = session.offset
        try:
            await self._queue.mark_sending(prompt)
            for path in self._images:
                await asyncio.to_thread(check_image, path)
        except TermdeckError as error:
            self._fail(str(error))
            return
        await self._recognise_command()
        free = is_ready(session) and (not session.profile.box or box_text(session) == "")
        if not (free and self._undisturbed()):
            self._queue.mark(prompt, PromptStatus.QUEUED)
            return
        with self._deck.part(BoxDrafts).borrowed(session, prompt.text):
            await self._type()

    async def settle(self) -> None:
        """Find out what became of a prompt that was being typed when the last server died."""
        session, prompt = self._session, self._prompt
        await self._recognise_command()
        if prompt.launch == session.record.launches and session.program:
            if is_ready(session) and not box_text(session) and not await self._logged():
                await holds_within(
                    _ENTER_SECONDS, lambda: not is_ready(session) or box_text(session)
                )
            at_work = session.state in (State.WORKING, State.BLOCKED)
            if (at_work and not box_text(session)) or await self._logged():
                self._queue.mark(prompt, PromptStatus.SUBMITTED)
                return
            if box_text(session) and not session.last_input:
                with self._deck.part(BoxDrafts).borrowed(session, prompt.text):
                    await self._enter()
                return
            if session.offset == prompt.offset:
                self._queue.mark(prompt, PromptStatus.QUEUED)
                return
        await self._judge_by_log()

    async def _recognise_command(self) -> None:
        """`/tmp is full` begins with a folder's name, and so is no command."""
        text = self._text
        name = slash_command(text)
        is_folder = bool(name) and await asyncio.to_thread(os.path.isdir, name)
        if looks_like_command(text) and not is_folder:
            self._command = SlashCommandRun(self._session, text)

    async def _type(self) -> None:
        """Enter follows only once the text is seen in the box: in a dialog it would approve."""
        if self._text and not await self._paste():
            self._fail("its input box did not show the text")
            return
        for path in self._images:
            if not await self._attach(path):
                await self._take_back()
                self._fail(f"the agent did not attach {one_line(path, 300)}")
                return
        await self._enter()

    async def _attach(self, path: str) -> bool:
        """An agent reads the file in its own time, and an Enter before that would lose it."""
        session, label = self._session, self._session.profile.image_label

        def labels() -> list[str]:
            """Without spaces, since a line may break anywhere in one."""
            return label.findall("".join((box_text(session) or "").split())) if label else []

        before = labels()

        def attached() -> bool:
            now = labels()
            return len(now) > len(before) or not set(now) <= set(before)

        if not self._undisturbed():
            return False
        paste(self._deck, session, as_dropped(path))
        self._last_key = session.last_input
        await holds_within(_PATIENCE_SECONDS, lambda: attached() or not self._undisturbed())
        return attached()

    async def _paste(self) -> bool:
        """False if the text did not show in time, and the user typed nothing meanwhile."""
        session = self._session
        is_command, lines = self._command is not None, session.terminal.screen.lines
        text = f"{self._text} " if self._images else self._text
        pieces = pastes_for(session.profile, text, is_command, lines)
        paste(self._deck, session, *pieces)
        self._last_key = session.last_input
        if not await holds_within(
            _PATIENCE_SECONDS, lambda: self._echo.is_shown() or not self._undisturbed()
        ):
            return False
        if len(pieces) > 1:
            await holds_within(
                _PATIENCE_SECONDS, lambda: self._echo.is_whole() or not self._undisturbed()
            )
        if self._command or not session.profile.box:
            await await_quiet(session, _DRAWN_SECONDS, _ENTER_SECONDS)
        return True

    async def _enter(self) -> None:
        session = self._session
        if command := self._command:  # A busy agent's list may lag behind what was typed.
            await holds_within(_COMMAND_SECONDS, lambda: not command.awaits_list())
            await holds_within(_ENTER_SECONDS, lambda: not command.mistaken_for())
        if command and (mistake := command.mistaken_for()):
            await self._take_back()
            self._fail(mistake)
            return
        with self._deck.events.listening(TurnStarted, self._on_turn_started):
            enters = _ENTERS if session.profile.repeat_enter else 1
            for attempt in range(1, enters + 1):
                # It may go to work by itself just now, as when a background shell ends.
                while (
                    session.state is State.WORKING and self._undisturbed() and self._echo.is_shown()
                ):
                    await asyncio.sleep(_DRAWN_SECONDS)
                if not (is_at_rest(session) and self._undisturbed() and self._echo.is_shown()):
                    break
                self._turn_started = False
                self._echo.note_enter()
                press(self._deck, session, [submit_key(session)])
                self._last_key = session.last_input
                # An agent may swallow an Enter that follows a paste, so most get another.
                seconds = _PATIENCE_SECONDS if attempt == enters else _ENTER_SECONDS
                if await self._follow_enter(seconds):
                    return
        if session.program is None or await self._logged():
            await self._judge_by_log()
        else:
            self._fail("the agent did not take it, so look for it in the input box")

    async def _follow_enter(self, seconds: float) -> bool:
        """Whether the prompt's fate is settled. If not, the Enter was lost."""
        session, prompt = self._session, self._prompt
        if self._command:
            return await self._follow_command(self._command, seconds)
        if not await holds_within(seconds, self._taken):
            return False
        if session.profile.box:
            await self._await_turn()
            if self._is_back_in_box():  # The box had only been redrawn.
                return False
        if self._turn_started or not session.profile.box:
            self._queue.mark(prompt, PromptStatus.SUBMITTED)
        else:
            await self._judge_by_log()
        return True

    async def _await_turn(self) -> None:
        """A very quick turn may not be reported at all, and shows only in the log."""
        for _ in range(int(_IMAGES_SECONDS if self._images else _PATIENCE_SECONDS)):
            if await holds_within(1, lambda: self._began_or_ended() or self._is_back_in_box()):
                return
            if await self._logged():
                return

    async def _follow_command(self, command: SlashCommandRun, seconds: float) -> bool:
        """A command may start a turn, do its work at once, or be refused."""
        session, prompt = self._session, self._prompt
        entered_at = time.monotonic()

        def has_reacted() -> bool:
            still = time.monotonic() - max(entered_at, session.last_output) > _COMMAND_SECONDS
            done = self._taken() and not command.compacts
            return self._began_or_ended() or (still and (done or bool(command.refusal())))

        await holds_within(seconds, has_reacted)
        if self._taken() and command.compacts:
            await holds_within(_PATIENCE_SECONDS, has_reacted)
        # Refusing it may itself be reported as a short turn.
        if self._turn_started and await holds_within(_COMMAND_SECONDS, lambda: is_at_rest(session)):
            await await_quiet(session, _DRAWN_SECONDS, _COMMAND_SECONDS)
        # Where only the screen tells, it takes longer to be sure that this turn is over.
        await holds_within(_PATIENCE_SECONDS, lambda: is_at_rest(session) or not command.refusal())
        if is_at_rest(session) and (refusal := command.refusal()):
            is_sentence = command.is_sentence()
            if await self._take_back() and is_sentence:
                self._command = None
                await self._type()
            else:
                self._fail(refusal)
        elif self._turn_started:
            self._queue.mark(prompt, PromptStatus.SUBMITTED)
        elif not self._taken():
            return False
        elif command.compacts:
            self._queue.mark(prompt, PromptStatus.SUBMITTED)  # Its log will tell what came of it.
        else:
            prompt.reply = command.output()
            self._queue.mark(prompt, PromptStatus.FINISHED)
        return True

    async def _take_back(self) -> bool:
        """Clear the box, where the text would pass for a draft. Returns whether it is free."""
        session = self._session
        if box_text(session) and is_ready(session) and self._undisturbed():
            press(self._deck, session, session.profile.clear_keys)
            self._last_key = session.last_input
            await holds_within(_ENTER_SECONDS, lambda: box_text(session) == "")
        return box_text(session) == "" and self._undisturbed()

    async def _judge_by_log(self) -> None:
        """Queue the prompt again only if the log proves that the agent never got it."""
        session, prompt = self._session, self._prompt
        program_is_gone = prompt.launch != session.record.launches or session.program is None
        if await self._logged():
            self._queue.mark(prompt, PromptStatus.SUBMITTED)
        elif program_is_gone and session.profile.log_format and self._would_be_logged():
            self._queue.mark(prompt, PromptStatus.QUEUED)
        else:
            self._fail("the agent did not confirm it, so look at its pane first")

    def _would_be_logged(self) -> bool:
        """Typed again, a word such as `exit` would end each program that is resumed."""
        session = self._session
        quit_cleanly = session.program is None and session.record.exit_code == 0
        return bool(session.record.conversation) and not self._command and not quit_cleanly

    async def _logged(self) -> bool:
        summary = await self._deck.part(Summaries).of(self._session)
        return summary is not None and self._prompt.sent_before(summary.last_prompt_at)

    def _on_turn_started(self, started: TurnStarted) -> None:
        self._turn_started |= started.session is self._session

    def _began_or_ended(self) -> bool:
        return self._turn_started or self._session.program is None

    def _undisturbed(self) -> bool:
        session = self._session
        return session.program is not None and session.last_input == self._last_key

    def _is_back_in_box(self) -> bool:
        return self._undisturbed() and bool(box_text(self._session))

    def _taken(self) -> bool:
        if not self._session.profile.box:
            # An agent that reports its state would report a turn. Only a command may start none.
            by_screen = self._command or not self._session.reports
            return self._began_or_ended() or bool(by_screen and self._echo.has_left())
        # After the Enter, the user may begin a draft at once.
        return self._echo.has_left() or (self._turn_started and not self._undisturbed())

    def _fail(self, problem: str) -> None:
        self._queue.mark(self._prompt, PromptStatus.FAILED, problem)
