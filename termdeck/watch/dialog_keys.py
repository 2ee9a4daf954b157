"""Answer a dialog with keys. Each is pressed only while the very same request is on screen."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from termdeck.agents.dialog_rules import DialogReply
from termdeck.agents.dialogs import Dialog
from termdeck.agents.request import LEAVE_EMPTY
from termdeck.core.answer import Answer
from termdeck.core.errors import TermdeckError
from termdeck.core.signal import Takes
from termdeck.watch import timing
from termdeck.watch.program import AnswerNotTaken, RequestChanged, WatchedProgram
from termdeck.watch.reports import Reports
from termdeck.watch.screen import ScreenReader


class DialogKeys:
    """For the dialog with this `fingerprint`, in the wait that began after so many `releases`."""

    def __init__(
        self,
        program: WatchedProgram,
        reports: Reports,
        screen: ScreenReader,
        fingerprint: str,
        releases: int,
    ) -> None:
        self._program, self._session = program, program.session
        self._reports, self._screen = reports, screen
        self._fingerprint, self._releases = fingerprint, releases
        self._line: int | None = None
        self._count = 0
        self._deaf = program.session.profile.deaf_seconds
        self.stashed = False

    async def peek(self, announced: Dialog) -> list[Dialog] | None:
        """Open what is only announced, read each question, and put them away again.

        None while the user is typing, since a key of theirs would answer. What cannot be opened is
        returned as it was announced, taking no answer.
        """
        if time.monotonic() - self._session.last_input < timing.PEEK:
            return None
        found: list[Dialog] = []

        def shows_another() -> bool:
            dialog = self._screen.judge().dialog
            return dialog is not None and dialog.fingerprint != found[-1].fingerprint

        with suppress(TermdeckError):
            async with self._screen.enlarged():
                opened = await self._open()
                while opened and (dialog := self._screen.judge().dialog):
                    found.append(dialog)
                    if len(found) >= announced.count:
                        break
                    self._program.press(*announced.rule.open)
                    opened = await self._program.until(shows_another, timing.REDRAW)
                await self._close()
        return found or [replace(announced, request=replace(announced.request, takes=()))]

    async def answer(self, answer: Answer, shown_at: float) -> None:
        if not ((announced := self._screen.judge().dialog) and announced.rule.open):
            first = await self._dialog()
            self._line, self._count = first.line, first.count if first.rule.blocking else 0
        await self._become_ready(shown_at)
        opened = await self._open()
        dialog = await self._dialog()
        rule = dialog.rule
        if answer.decision != "deny" or answer.text:
            dialog = await self._unfolded(dialog)
        if answer.decision == "answer":
            await self._choose(dialog, answer)
        elif answer.decision == "deny" and answer.text and Takes.REASON in dialog.request.takes:
            await self._write(dialog, answer.text)
            self._program.press("enter")
        else:
            replies = {"approve": rule.approve, "always": rule.always, "deny": rule.deny}
            await self._reply(dialog, replies[answer.decision])
        if not await self._is_taken(timing.CONFIRM):
            raise AnswerNotTaken(self._session)
        following = self._screen.judge().dialog
        if following and following.rule.confirms:
            confirming = DialogKeys(
                self._program,
                self._reports,
                self._screen,
                following.fingerprint,
                self._reports.releases,
            )
            await confirming.answer(Answer("approve"), time.monotonic())
        elif opened:
            await self._close()

    async def _open(self) -> bool:
        """Open the dialog if it is only announced, and tell whether it was."""
        announced = self._screen.judge().dialog
        if not (announced and announced.rule.open) or self._released:
            return False
        self._program.press(*announced.rule.open)
        await self._expect(lambda: (now := self._screen.judge().dialog) and not now.rule.open)
        await asyncio.sleep(self._deaf)
        return True

    async def _unfolded(self, dialog: Dialog) -> Dialog:
        """An option is picked by its place, which only the whole list tells."""
        folded = dialog.rule.folded
        if not (folded and folded.search(dialog.shown)):
            return dialog
        self._program.press(*dialog.rule.unfold)
        await self._expect(lambda: (now := self._showing()) and not folded.search(now.shown))
        return await self._dialog()

    async def _close(self) -> None:
        """Give the keyboard back to the input box. The way there leads past each open question."""
        while (dialog := self._screen.judge().dialog) and dialog.rule.close:
            self._program.press(*dialog.rule.close)
            if not await self._program.until(partial(self._has_moved_from, dialog), timing.REDRAW):
                return

    def _has_moved_from(self, dialog: Dialog) -> bool:
        verdict = self._screen.judge()
        now = verdict.dialog
        return verdict.draft is not None or (now is not None and now.shown != dialog.shown)

    async def _is_taken(self, seconds: float) -> bool:
        """Whether the request went away. A screen that is half drawn does not count."""
        missing_since = None

        def gone() -> bool:
            nonlocal missing_since
            if self._released or not self._program.running:
                return True
            verdict, report = self._screen.judge(), self._reports.current
            if self._showing() or (not verdict.dialog and report and report.state == "blocked"):
                missing_since = None
                return False
            missing_since = missing_since or time.monotonic()
            return time.monotonic() - missing_since > timing.DIALOG_GONE

        return await self._program.until(gone, seconds)

    async def _become_ready(self, shown_at: float) -> None:
        stash = self._session.profile.stash_keys
        if stash and self._screen.judge().draft:
            self._program.press(*stash)
            self.stashed = True
            await self._expect(lambda: not (now := self._screen.judge()).draft and now.dialog)
            shown_at = time.monotonic()

        def listening() -> bool:
            return time.monotonic() - max(shown_at, self._session.last_input) > self._deaf

        if not await self._program.until(listening, timing.USER_TYPING):
            raise TermdeckError(f"someone is typing in {self._session.label}; nothing was sent")

    async def _reply(self, dialog: Dialog, reply: DialogReply | None) -> None:
        if reply and (place := dialog.place_of(reply.option)) is not None:
            await self._pick(dialog, place)
        elif reply and reply.keys:
            await self._press_each(reply.keys)
        else:
            raise self._not_offered()
        if confirm := reply.confirm:
            await self._expect(lambda: confirm.search(self._screen.view().text))
            await asyncio.sleep(timing.KEY_STEP)
            if confirm.search(self._screen.view().text):
                self._program.press("enter")
            await self._expect(lambda: not confirm.search(self._screen.view().text))

    async def _choose(self, dialog: Dialog, answer: Answer) -> None:
        if Takes.SEVERAL in dialog.request.takes:
            await self._tick(dialog, answer)
        elif not answer.choices:
            await self._write(dialog, answer.text)
            self._program.press("enter")
        elif answer.text == LEAVE_EMPTY and answer.choices[0] >= len(dialog.options):
            await self._reply(dialog, dialog.rule.submit)
        elif answer.choices[0] < len(dialog.options):
            await self._pick(dialog, answer.choices[0])
        else:
            raise self._not_offered()

    async def _tick(self, dialog: Dialog, answer: Answer) -> None:
        """Some may be ticked already, by the user or by an answer that failed halfway."""
        for place, option in enumerate(dialog.options):
            if option.ticked is not None and option.ticked != (place in answer.choices):
                await self._pick(await self._dialog(), place)
                await self._expect(partial(self._has_ticked, place, not option.ticked))
        if not answer.choices:
            await self._write(await self._dialog(), answer.text)
            self._program.press("enter")
            rule = dialog.rule
            if rule.words_submit or (rule.submit and rule.submit.keys == ("enter",)):
                return  # That Enter has submitted the whole answer.
            await asyncio.sleep(timing.KEY_STEP)
        await self._reply(await self._dialog(), dialog.rule.submit)

    def _has_ticked(self, place: int, wanted: bool) -> bool:
        dialog = self._showing()
        return dialog is not None and [o.ticked for o in dialog.options[place:]][:1] == [wanted]

    async def _write(self, dialog: Dialog, text: str) -> None:
        """Put `text` in the dialog's field. The caller's Enter then submits it."""
        rule, place = dialog.rule, dialog.other
        if rule.other_keys and not rule.other:
            self._program.press(*rule.other_keys)
        elif place is None:
            raise self._not_offered()
        elif rule.other_keys:
            await self._highlight(dialog, place)
            self._program.press(*rule.other_keys)
        else:
            await self._pick(dialog, place)
        await asyncio.sleep(self._deaf)
        before = self._screen.view().text
        if self._released:
            raise AnswerNotTaken(self._session)
        self._program.paste(text)
        await self._expect(lambda: self._screen.view().text != before)
        await asyncio.sleep(timing.KEY_STEP)
        if self._released:
            raise AnswerNotTaken(self._session)

    async def _pick(self, dialog: Dialog, place: int) -> None:
        if key := dialog.options[place].key:
            self._program.press(key)
        else:
            await self._highlight(dialog, place)
            await self._press_each(dialog.rule.pick)

    async def _highlight(self, dialog: Dialog, place: int) -> None:
        for _ in range(len(dialog.options) + 1):
            at = _selected(await self._dialog())
            if at is None and not dialog.rule.values:
                raise self._not_offered()
            if at == place:
                return
            self._program.press(dialog.rule.move[-1 if at is None or place > at else 0])
            await self._expect(partial(self._has_left, at))
        raise AnswerNotTaken(self._session)

    def _has_left(self, place: int | None) -> bool:
        return _selected(self._showing()) not in (place, None)

    async def _press_each(self, keys: Sequence[str]) -> None:
        """A program that takes `y` alone must not get the Enter, which would answer the next."""
        for number, name in enumerate(keys):
            pause = max(timing.KEY_STEP, self._deaf) if name == "enter" else timing.KEY_STEP
            if number and await self._is_taken(pause):
                return
            self._program.press(name)

    async def _expect(self, condition: Callable[[], object]) -> None:
        if not await self._program.until(condition, timing.CONFIRM):
            raise AnswerNotTaken(self._session)

    @property
    def _released(self) -> bool:
        return self._reports.releases != self._releases

    def _showing(self) -> Dialog | None:
        dialog = None if self._released else self._screen.judge().dialog
        # If fewer wait now, this is the next one, even if it asks the same.
        same = dialog and dialog.is_known_by(self._fingerprint) and dialog.count >= self._count
        return dialog if dialog and same and self._line in (None, dialog.line) else None

    async def _dialog(self) -> Dialog:
        """Waits for the dialog, which may be in the middle of a redraw."""
        await self._program.until(self._showing, timing.REDRAW)
        if dialog := self._showing():
            return dialog
        raise RequestChanged(self._session)

    def _not_offered(self) -> TermdeckError:
        name = self._session.label
        return TermdeckError(f"{name}'s dialog does not offer that; answer in its pane")


def _selected(dialog: Dialog | None) -> int | None:
    options = dialog.options if dialog else ()
    return next((place for place, option in enumerate(options) if option.selected), None)
