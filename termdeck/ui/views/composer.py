"""Write a prompt at leisure, and send it to one agent or several."""

import os
from contextlib import suppress
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible
from termdeck.deck.session import Session
from termdeck.machines.messages import checked
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.outbox import Outbox
from termdeck.prompts.queue import HISTORY_LIMIT, PromptQueue
from termdeck.terminal.events import Mouse, Paste
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_field, left_in_editor
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.prompt_sending import send_prompt
from termdeck.ui.text import spans
from termdeck.ui.text.spans import Line, clip, fit, wrap
from termdeck.ui.views.attachments import Attachments
from termdeck.ui.views.dialog import DialogBox
from termdeck.ui.views.mentions import Mentions
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.queue import QueueView
from termdeck.ui.views.recipients import Recipients
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.steps import wheel_step

_LEAST_LINES = 4
_MOST_RECIPIENTS = 3
_MOST_FILES = 8
_ROOM_FOR_BRANCH = 50


def _described(session: Session, room: int) -> Line:
    if room >= _ROOM_FOR_BRANCH:
        return who.heading(session, room)
    if session.machine:
        return who.label(session, room, "strong")
    project = clip(who.project(session), room // 3)
    return who.joined(project, who.label(session, room - spans.width(project) - 3, "strong"))


class Composer(DialogBox):
    modes = ("composer", "dialog", "edit")
    widest = 96

    def __init__(self, client: Client, session: Session, *others: Session) -> None:
        super().__init__(client, "Prompt")
        self._session, self._recipients = session, [session, *others]
        self._drafts = client.deck.part(ComposerDrafts)
        client.deck.part(Outbox).recover(session.id)
        hint = f"@ names a file · {key_of(client.keymap, 'edit', 'new-line')} new line"
        self.field: Field = Field(self._drafts.composer(session.id), hint, True, self._edited)
        self._back = 0
        """How many prompts back in the history the field is; 0 is the user's own draft."""
        self._history = client.deck.part(PromptQueue).history()
        """A copy, so that a prompt sent from elsewhere does not shift the positions."""
        self._own = ""
        """The draft that was there before an earlier prompt was recalled."""
        self._displaced: list[str] = []
        """Drafts that an edited old prompt replaced. They are stored to show the next time."""
        self._file_name = f"prompt-{session.id.replace('/', '-')}"
        self._mentions = Mentions(self, self.field, session)
        self._files_top = 0
        self._attachments = Attachments(client, self.field, session)
        client.spawn(self._recover())
        if session.machine and not session.offline:
            client.deck.events.spawn(self._read_history())

    async def _read_history(self) -> None:
        with suppress(TermdeckError):
            there = await self.client.call("machine history", on=self._session.machine)
            kept = self._history[: self._back]  # What has been stepped through keeps its place.
            texts = map(visible, checked(there, list[str])[:HISTORY_LIMIT])
            self._history = [*dict.fromkeys([*kept, *texts, *self._history])]

    async def _recover(self) -> None:
        """Take in what was saved in an editor that outlived the server which started it."""
        saved = (await left_in_editor(self.client, self._file_name) or "").rstrip("\n")
        if saved not in (draft := self.field.text):
            self.field.set_text(saved if draft in saved else f"{draft}\n\n{saved}")

    def _edited(self) -> None:
        self._attachments.edited()
        # Looking through the history must not overwrite the stored draft.
        if self._back and self.field.text == self._history[self._back - 1]:
            return
        self._mentions.edited()
        if self._back and self._own.strip():
            self._displaced.append(self._own)
        self._back = 0
        self._store(self.field.text)

    def _store(self, text: str) -> None:
        kept = filter(None, [text, *self._displaced])
        self._drafts.set_composer(self._session.id, "\n\n".join(kept))
        self._attachments.store()

    def pasted(self, paste: Paste) -> None:
        super().pasted(paste)
        self._attachments.pasted(os.fsdecode(paste.data))

    def on_picture(self) -> None:
        self.client.spawn(self._attachments.add_picture())

    def body(self, width: int, height: int) -> list[Line]:
        rule = self._rule(width, "composer", "recipients", "recipients")
        head = [*self._to_lines(width), *self._queue_lines(width), rule]
        foot = self._attachments.lines(self._recipients, width)
        room = height - len(head) - len(foot)
        files = (
            self._mentions.lines(width, min(_MOST_FILES, max(1, room // 2)))
            if self._mentions.is_open
            else []
        )
        text = self.field.lines(width, max(1, room - len(files) - (1 if files else 0)))
        self.cursor = (self.field.cursor[0], self.field.cursor[1] + len(head))
        self._files_top = len(head) + len(text) + 2
        below: list[Line] = [[]] * (_LEAST_LINES - len(text))
        if files:
            below = [self._rule(width, "dialog", "complete", "completes"), *files]
        return [*head, *text, *below, *foot][:height]

    def _rule(self, width: int, mode: str, action: str, word: str) -> Line:
        """It names a key, since a phone's hint bar has no room for that."""
        key = key_of(self.client.keymap, mode, action)
        hint: Line = [("key", f" {key}"), ("muted", f" {word}")] if key else []
        return [*fit([], width - spans.width(hint), ("border", "─")), *hint]

    def _to_lines(self, width: int) -> list[Line]:
        """A row for each recipient, and for many a count of the rest."""
        many = len(self._recipients) > _MOST_RECIPIENTS
        named = self._recipients[: _MOST_RECIPIENTS - 1 if many else None]
        lines = [[*who.shape(one), ("text", " "), *_described(one, width - 5)] for one in named]
        if rest := self._recipients[len(named) :]:
            projects = ", ".join(dict.fromkeys(one.facts.project for one in rest))
            lines.append([("strong", f"and {len(rest)} more"), ("muted", f" in {projects}")])
        return [
            clip([("muted", "   " if number else "To "), *line], width)
            for number, line in enumerate(lines)
        ]

    def _queue_lines(self, width: int) -> list[Line]:
        facts = self._recipients[0].facts
        words = [f"{facts.queued - facts.held} queued"] if facts.queued > facts.held else []
        words += [f"{facts.held} held: {facts.held_for}"] if facts.held else []
        words += {one.offline for one in self._recipients if one.offline}
        told = list(wrap([("warning", " · ".join(words))], width - 3))[:2] if words else []
        return [[("text", "   "), *line] for line in told]

    def hints(self) -> list[Hint]:
        if not self._mentions.has_offer:
            return super().hints()
        key = partial(key_of, self.client.keymap, "dialog")
        return [(key("complete"), "complete"), ("↑↓", "choose"), (key("cancel"), "close")]

    def mouse(self, event: Mouse) -> None:
        files, pressed = self._mentions.list, event.action == "press" and event.button == 1
        if pressed and 0 < event.y <= min(len(self._recipients), _MOST_RECIPIENTS):
            self.on_recipients()
        elif self._mentions.is_open:
            files.move(wheel_step(event))
            if pressed and (index := files.index_at(event.y - self._files_top)) is not None:
                files.selected = index
                self._mentions.accept()

    def closed(self) -> None:
        self._mentions.dismiss()
        super().closed()

    def on_cancel(self) -> None:
        if self._mentions.is_open:
            self._mentions.dismiss()
        else:
            self.close()

    def on_complete(self) -> None:
        if not self._mentions.is_open:
            self._mentions.edited()
        if self._mentions.is_open:
            self._mentions.accept()

    def on_previous(self) -> None:
        if self._mentions.is_open:
            self._mentions.list.move(-1)
        elif not self.field.move_line("up"):
            self._recall(self._back + 1)

    def on_next(self) -> None:
        if self._mentions.is_open:
            self._mentions.list.move(1)
        elif not self.field.move_line("down"):
            self._recall(self._back - 1)

    def _recall(self, back: int) -> None:
        self._own = self._own if self._back else self.field.text
        texts = [self._own, *self._history]
        if 0 <= back < len(texts):
            self._back = back
            self.field.set_text(texts[back])
            self._mentions.dismiss()

    def on_history(self) -> None:
        def recall(text: str) -> None:
            # Another machine's history may have been merged in since the list was opened.
            self._recall(self._history.index(text) + 1)

        entries = [PickerItem(one_line(text, 300), partial(recall, text)) for text in self._history]
        self.client.open(Picker(self.client, "Earlier prompts", entries))

    def on_recipients(self) -> None:
        choose = partial(setattr, self, "_recipients")
        self.client.open(Recipients(self.client, self._recipients, choose))

    def on_queue(self) -> None:
        self.client.open(QueueView(self.client, self._recipients[0]))

    def on_editor(self) -> None:
        self.client.spawn(edit_field(self, self.field, self._file_name))

    def on_send(self) -> None:
        if self._mentions.has_offer:
            self._mentions.accept()
        elif offline := next((one.offline for one in self._recipients if one.offline), ""):
            self.client.say(f"{offline}; nothing was sent", error=True)
        elif (text := self.field.text).strip():
            self.close()
            self.client.spawn(self._send(text))

    async def _send(self, text: str) -> None:
        drops = await self._attachments.drops(text)
        if not self._back:
            self._store("")
        await send_prompt(self.client, self._session, self._recipients, text, drops)
