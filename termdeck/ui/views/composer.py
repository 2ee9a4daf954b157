"""Write a prompt at leisure, and send it to one agent or several."""

from functools import partial

from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.queue import PromptQueue
from termdeck.ui.badges import badge
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_text, left_in_editor
from termdeck.ui.keynames import key_of
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.dialog import DialogBox
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.queue import QueueView
from termdeck.ui.widgets.field import Field

_LEAST_LINES = 4


class Composer(DialogBox):
    modes = ("composer", "dialog", "edit")
    widest = 96

    def __init__(self, client: Client, session: Session, *others: Session) -> None:
        super().__init__(client, "Prompt")
        self._session, self._recipients = session, [session, *others]
        self._drafts, self._queue = client.deck.part(ComposerDrafts), client.deck.part(PromptQueue)
        hint = f"{key_of(client.keymap, 'edit', 'new-line')} starts a new line"
        self.field: Field = Field(self._drafts.composer(session.id), hint, True, self._edited)
        self._back = 0
        """How many prompts back in the history the field is; 0 is the user's own draft."""
        self._history = self._queue.history()
        """A copy, so that a prompt sent from elsewhere does not shift the positions."""
        self._own = ""
        """The draft that was there before an earlier prompt was recalled."""
        self._displaced: list[str] = []
        """Drafts that an edited old prompt replaced. They are stored to show the next time."""
        self._file_name = f"prompt-{session.id}"
        client.spawn(self._recover())

    async def _recover(self) -> None:
        """Take in what was saved in an editor that outlived the server which started it."""
        saved = (await left_in_editor(self.client, self._file_name) or "").rstrip("\n")
        if saved not in (draft := self.field.text):
            self.field.set_text(saved if draft in saved else f"{draft}\n\n{saved}")

    def _edited(self) -> None:
        # Looking through the history must not overwrite the stored draft.
        if self._back and self.field.text == self._history[self._back - 1]:
            return
        if self._back and self._own.strip():
            self._displaced.append(self._own)
        self._back = 0
        self._store(self.field.text)

    def _store(self, text: str) -> None:
        kept = filter(None, [text, *self._displaced])
        self._drafts.set_composer(self._session.id, "\n\n".join(kept))

    def body(self, width: int, height: int) -> list[Line]:
        to: Line = [("muted", "To")]
        for session in self._recipients:
            state = badge(session)
            to += [(state.role, f"  {state.shape}\xa0"), ("strong", session.name)]
        held = self._queue.held(self._session.id)
        if queued := len(self._queue.waiting(self._session.id)) - len(held):
            to.append(("warning", f"  {queued} queued"))
        if held:
            to.append(("warning", f"  {len(held)} held: {held[0].problem}"))
        head = [*list(wrap(to, width))[:3], [("border", "─" * width)]]
        text = self.field.lines(width, max(1, height - len(head)))
        self.cursor = (self.field.cursor[0], self.field.cursor[1] + len(head))
        return [*head, *text, *[[]] * (_LEAST_LINES - len(text))][:height]

    def on_previous(self) -> None:
        if not self.field.move_line("up"):
            self._recall(self._back + 1)

    def on_next(self) -> None:
        if not self.field.move_line("down"):
            self._recall(self._back - 1)

    def _recall(self, back: int) -> None:
        self._own = self._own if self._back else self.field.text
        texts = [self._own, *self._history]
        if 0 <= back < len(texts):
            self._back = back
            self.field.set_text(texts[back])

    def on_history(self) -> None:
        entries = [
            PickerItem(one_line(text, 300), partial(self._recall, back))
            for back, text in enumerate(self._history, 1)
        ]
        self.client.open(Picker(self.client, "Earlier prompts", entries))

    def on_recipients(self) -> None:
        agents = [one for one in self.client.deck.sessions if one.is_agent and one.program]
        entries = [
            PickerItem(
                one.name,
                partial(self._toggle, one),
                badge(one).word if one.label == one.name else f"{one.label} · {badge(one).word}",
                "remove" if one in self._recipients else "add",
            )
            for one in agents
        ]
        everyone = PickerItem("Every agent", partial(setattr, self, "_recipients", agents))
        self.client.open(Picker(self.client, "Send to", [*entries, everyone] if agents else []))

    def _toggle(self, session: Session) -> None:
        others = [one for one in self._recipients if one is not session]
        self._recipients = [*others, session] if others == self._recipients else others or [session]

    def on_queue(self) -> None:
        self.client.open(QueueView(self.client, self._session))

    def on_editor(self) -> None:
        async def edit() -> None:
            try:
                edited = await edit_text(self.client, self.field.text, name=self._file_name)
                self.field.set_text(edited.rstrip("\n"))
            finally:
                self.client.open(self)

        self.client.spawn(edit())

    def on_send(self) -> None:
        if self.field.text.strip():
            self.close()
            self.client.spawn(self._send(self.field.text))

    async def _send(self, text: str) -> None:
        first, *others = (session.id for session in self._recipients)
        if not self._back:
            self._store("")
        try:
            self.client.say(await self.client.call("prompt", session=first, text=text, also=others))
        except Exception:
            if not any(
                prompt.text.strip() == text.strip() for prompt in self._queue.waiting(first)
            ):
                self._drafts.rescue(self._session.id, text)
            raise
