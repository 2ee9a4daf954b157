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
from termdeck.core.text import one_line
from termdeck.terminal.events import Paste
from termdeck.terminal.keyboard import encode_input, key_named
from termdeck.watch.program import Subject
from termdeck.watch.screen import room_to_read

CONFIRM_SECONDS = 8.0

_STEP_SECONDS = 0.25
_PEEK_SECONDS = 1.5


class RequestChanged(TermdeckError):
    def __init__(self, subject: Subject) -> None:
        name = subject.session.name
        super().__init__(f"{name}'s request has changed or is gone; nothing was sent")


def unconfirmed(subject: Subject) -> TermdeckError:
    name = subject.session.name
    return TermdeckError(f"{name} has not taken the answer; look at its pane before trying again")


def press(subject: Subject, *names: str) -> None:
    screen = subject.session.terminal.screen
    data = b"".join(encode_input(key_named(name), screen) for name in names)
    subject.deck.sessions.type(subject.session, data)


def paste(subject: Subject, text: str) -> None:
    """As one line, since a line break could submit half of it."""
    data = Paste(one_line(text, len(text)).encode())
    subject.deck.sessions.type(subject.session, encode_input(data, subject.session.terminal.screen))


async def peek(subject: Subject, announced: Dialog) -> list[Dialog] | None:
    """Open what is only announced, read each question, and put them away again.

    None while the user is typing, since a key of theirs would answer. What cannot be opened is
    returned as it was announced, taking no answer.
    """
    if time.monotonic() - subject.session.last_input < _PEEK_SECONDS:
        return None
    pressing, found = Pressing(subject, announced.fingerprint, subject.releases), list[Dialog]()

    def shows_another() -> bool:
        dialog = subject.judge().dialog
        return dialog is not None and dialog.fingerprint != found[-1].fingerprint

    with suppress(TermdeckError):
        async with room_to_read(subject):
            opened = await pressing.open()
            while opened and (dialog := subject.judge().dialog):
                found.append(dialog)
                if len(found) >= announced.count:
                    break
                press(subject, *announced.rule.open)
                opened = await subject.until(shows_another, 1.0)
            await pressing.close()
    return found or [replace(announced, request=replace(announced.request, takes=()))]


class Pressing:
    def __init__(self, subject: Subject, fingerprint: str, releases: int) -> None:
        self._subject, self._fingerprint, self._releases = subject, fingerprint, releases
        self._line: int | None = None
        self._deaf = subject.session.profile.deaf_seconds
        self.stashed = False

    async def answer(self, answer: Answer, shown_at: float) -> None:
        subject = self._subject
        if not ((announced := subject.judge().dialog) and announced.rule.open):
            self._line = (await self._dialog()).line
        await self._become_ready(shown_at)
        opened = await self.open()
        dialog = await self._dialog()
        rule = dialog.rule
        if answer.decision == "answer":
            await self._choose(dialog, answer)
        elif answer.decision == "deny" and answer.text and Takes.REASON in dialog.request.takes:
            await self._write(dialog, answer.text)
            press(subject, "enter")
        else:
            replies = {"approve": rule.approve, "always": rule.always, "deny": rule.deny}
            await self._reply(dialog, replies[answer.decision])
        if not await self.taken(CONFIRM_SECONDS):
            raise unconfirmed(subject)
        following = subject.judge().dialog
        if following and following.rule.confirms:
            confirming = Pressing(subject, following.fingerprint, subject.releases)
            await confirming.answer(Answer("approve"), time.monotonic())
        elif opened:
            await self.close()

    async def open(self) -> bool:
        """Open the dialog if it is only announced, and tell whether it was."""
        subject = self._subject
        announced = subject.judge().dialog
        if not (announced and announced.rule.open and subject.releases == self._releases):
            return False
        press(subject, *announced.rule.open)
        await self._expect(lambda: (now := subject.judge().dialog) and not now.rule.open)
        await asyncio.sleep(self._deaf)
        return True

    async def close(self) -> None:
        """Give the keyboard back to the input box. The way there leads past each open question."""
        subject = self._subject
        while (dialog := subject.judge().dialog) and dialog.rule.close:
            press(subject, *dialog.rule.close)
            if not await subject.until(partial(self._has_moved_from, dialog), 1.0):
                return

    def _has_moved_from(self, dialog: Dialog) -> bool:
        verdict = self._subject.judge()
        now = verdict.dialog
        return verdict.draft is not None or (now is not None and now.shown != dialog.shown)

    async def taken(self, seconds: float) -> bool:
        """Whether the request went away. A screen that is half drawn does not count."""
        subject = self._subject
        missing_since = None

        def gone() -> bool:
            nonlocal missing_since
            if subject.releases != self._releases or not subject.running:
                return True
            verdict, report = subject.judge(), subject.report
            if self._showing() or (not verdict.dialog and report and report.state == "blocked"):
                missing_since = None
                return False
            missing_since = missing_since or time.monotonic()
            return time.monotonic() - missing_since > 0.1

        return await subject.until(gone, seconds)

    async def _become_ready(self, shown_at: float) -> None:
        subject = self._subject
        stash = subject.session.profile.stash_keys
        if stash and subject.judge().draft:
            press(subject, *stash)
            self.stashed = True
            await self._expect(lambda: not (now := subject.judge()).draft and now.dialog)
            shown_at = time.monotonic()

        def listening() -> bool:
            return time.monotonic() - max(shown_at, subject.session.last_input) > self._deaf

        if not await subject.until(listening, 3):
            raise TermdeckError(f"someone is typing in {subject.session.name}; nothing was sent")

    async def _reply(self, dialog: Dialog, reply: DialogReply | None) -> None:
        subject = self._subject
        if reply and (place := dialog.place_of(reply.option)) is not None:
            await self._pick(dialog, place)
        elif reply and reply.keys:
            await self._press_each(reply.keys)
        else:
            raise self._not_offered()
        if confirm := reply.confirm:
            await self._expect(lambda: confirm.search(subject.view().text))
            await asyncio.sleep(_STEP_SECONDS)
            if confirm.search(subject.view().text):
                press(subject, "enter")
            await self._expect(lambda: not confirm.search(subject.view().text))

    async def _choose(self, dialog: Dialog, answer: Answer) -> None:
        if Takes.SEVERAL in dialog.request.takes:
            await self._tick(dialog, answer)
        elif not answer.choices:
            await self._write(dialog, answer.text)
            press(self._subject, "enter")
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
            press(self._subject, "enter")
            await asyncio.sleep(_STEP_SECONDS)
        await self._reply(await self._dialog(), dialog.rule.submit)

    def _has_ticked(self, place: int, wanted: bool) -> bool:
        dialog = self._showing()
        return dialog is not None and [o.ticked for o in dialog.options[place:]][:1] == [wanted]

    async def _write(self, dialog: Dialog, text: str) -> None:
        """Put `text` in the dialog's field. The caller's Enter then submits it."""
        subject, rule, place = self._subject, dialog.rule, dialog.other
        if rule.other_keys and not rule.other:
            press(subject, *rule.other_keys)
        elif place is None:
            raise self._not_offered()
        elif rule.other_keys:
            await self._highlight(dialog, place)
            press(subject, *rule.other_keys)
        else:
            await self._pick(dialog, place)
        await asyncio.sleep(self._deaf)
        before = subject.view().text
        if subject.releases != self._releases:
            raise unconfirmed(subject)
        paste(subject, text)
        await self._expect(lambda: subject.view().text != before)
        await asyncio.sleep(_STEP_SECONDS)
        if subject.releases != self._releases:
            raise unconfirmed(subject)

    async def _pick(self, dialog: Dialog, place: int) -> None:
        if key := dialog.options[place].key:
            press(self._subject, key)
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
            press(self._subject, dialog.rule.move[-1 if at is None or place > at else 0])
            await self._expect(partial(self._has_left, at))
        raise unconfirmed(self._subject)

    def _has_left(self, place: int | None) -> bool:
        return _selected(self._showing()) not in (place, None)

    async def _press_each(self, keys: Sequence[str]) -> None:
        """A program that takes `y` alone must not get the Enter, which would answer the next."""
        for number, name in enumerate(keys):
            if number and await self.taken(max(_STEP_SECONDS, self._deaf * (name == "enter"))):
                return
            press(self._subject, name)

    async def _expect(self, condition: Callable[[], object]) -> None:
        if not await self._subject.until(condition, CONFIRM_SECONDS):
            raise unconfirmed(self._subject)

    def _showing(self) -> Dialog | None:
        subject = self._subject
        dialog = subject.judge().dialog if subject.releases == self._releases else None
        same = dialog and dialog.fingerprint == self._fingerprint
        return dialog if dialog and same and self._line in (None, dialog.line) else None

    async def _dialog(self) -> Dialog:
        """It may be in the middle of a redraw."""
        await self._subject.until(self._showing, 1.0)
        if dialog := self._showing():
            return dialog
        raise RequestChanged(self._subject)

    def _not_offered(self) -> TermdeckError:
        name = self._subject.session.name
        return TermdeckError(f"{name}'s dialog does not offer that; answer in its pane")


def _selected(dialog: Dialog | None) -> int | None:
    options = dialog.options if dialog else ()
    return next((place for place, option in enumerate(options) if option.selected), None)
