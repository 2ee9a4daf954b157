"""The prompts that wait for one agent, to edit, reorder and remove."""

from functools import partial

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.machines.remote_queue import RemoteQueue
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.ui import session_spans as who
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.form import Form
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.rows import message_lines
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.list_view import ListView
from termdeck.ui.widgets.preview import ItemPreview, Previewed


class QueueView(ListView):
    modes = ("queue", "preview", "list")
    wheel_items = 1

    def __init__(self, client: Client, session: Session) -> None:
        super().__init__(client)
        self._session = session
        self.listbox.item_height = 2
        self.preview = ItemPreview(self, self._previewed)
        self._queue: PromptQueue | RemoteQueue = client.deck.part(PromptQueue)
        if session.machine:
            self._queue = RemoteQueue(client.deck, session)
            self.cleanup.callback(self._queue.close)
        self._on = {"on": session.machine} if session.machine else {}
        self._selected = next((prompt.id for prompt in self._prompts()), 0)

    def _prompts(self) -> list[QueuedPrompt]:
        return self._queue.waiting(self._session.id)

    def _index(self) -> int | None:
        """None when the selected prompt has gone to the agent: no key then acts on another."""
        return next((n for n, one in enumerate(self._prompts()) if one.id == self._selected), None)

    def heading(self, width: int) -> list[Line]:
        self._selected = self._selected or next((prompt.id for prompt in self._prompts()), 0)
        self.listbox.selected = self._index() or 0
        remark: Line = [("warning", "offline")] if self._session.offline else []
        return [title_bar([("heading", f"Queue of {self._session.label}")], remark, width)]

    def notice(self, width: int) -> list[Line]:
        empty = "Nothing waits. A prompt for a busy agent is kept here."
        if isinstance(self._queue, RemoteQueue) and not self._queue.is_read:
            empty = self._session.offline or "Reading…"
        return [] if self._prompts() else message_lines(empty, "muted", width)

    def item_count(self) -> int:
        return len(self._prompts())

    def item_lines(self, index: int, width: int) -> list[Line]:
        prompt = self._prompts()[index]
        chosen = prompt.id == self._selected
        mark = ("accent", "▌" if chosen else " ")
        text = [("muted", f"{index + 1:>2} "), ("text", one_line(prompt.text, width))]
        lines = [fit([mark, *text], width), fit([mark, *_status_line(prompt)], width)]
        return [layered(line, "selected") if chosen else line for line in lines]

    def _previewed(self) -> Previewed:
        """The whole prompt, over the pane of the agent that it waits for."""
        index, session = self._index(), self._session
        text = "" if index is None else self._prompts()[index].text
        lines = partial(verbatim, text, "text")
        return Previewed(self._selected, partial(who.heading, session), lines, session=session)

    def move(self, step: int) -> None:
        if prompts := self._prompts():
            index = self._index()
            place = 0 if index is None else max(0, min(index + step, len(prompts) - 1))
            self._selected = prompts[place].id

    def clicked(self, index: int) -> None:
        self._selected = self._prompts()[index].id

    def handler(self, action: str) -> Handler | None:
        return self._own_handler(action) or super().handler(action)

    def _own_handler(self, action: str) -> Handler | None:
        index, prompts = self._index(), self._prompts()
        if action == "resume" and any(prompt.held for prompt in prompts):
            return partial(self.client.run, "queue resume", session=self._session.id)
        if index is None:
            return None
        prompt, run = prompts[index], partial(self.client.run, **self._on)
        handlers: dict[str, Handler] = {
            "edit": lambda: self.client.open(
                _PromptEditForm(self.client, self._queue, prompt, self._on)
            ),
            "remove": lambda: self._remove(prompt),
        }
        if index:
            handlers["earlier"] = lambda: run("queue move", id=prompt.id, position=index)
        if index + 1 < len(prompts):
            handlers["later"] = lambda: run("queue move", id=prompt.id, position=index + 2)
        if prompt.status is PromptStatus.FAILED:
            handlers["retry"] = lambda: run("queue retry", id=prompt.id)
        return handlers.get(action)

    def _remove(self, prompt: QueuedPrompt) -> None:
        remove = partial(self.client.run, "queue remove", id=prompt.id, **self._on)
        self.client.open(Confirm(self.client, "Remove this prompt?", one_line(prompt.text), remove))


def _status_line(prompt: QueuedPrompt) -> Line:
    role = "error" if prompt.status is PromptStatus.FAILED else "muted"
    role, word = ("warning", "held") if prompt.held else (role, prompt.status)
    return [(role, "   " + ": ".join(filter(None, (word, prompt.problem))))]


class _PromptEditForm(Form):
    """Pauses the queue while it is open, or the prompt could be sent uncorrected."""

    def __init__(
        self,
        client: Client,
        queue: PromptQueue | RemoteQueue,
        prompt: QueuedPrompt,
        on: dict[str, str],
    ) -> None:
        super().__init__(client, "Edit", {"Prompt": Field(prompt.text, multiline=True)}, self._save)
        self._prompt, self._on = prompt, on
        self.cleanup.callback(queue.pause(prompt.session))

    async def _save(self, values: dict[str, str]) -> None:
        prompt, text = self._prompt, values["Prompt"]
        try:
            await self.client.call("queue edit", id=prompt.id, text=text, **self._on)
        except UsageError:
            raise
        except TermdeckError:
            # It was removed or sent meanwhile, or is out of reach, so the composer keeps the text.
            self.client.deck.part(ComposerDrafts).rescue(prompt.session, text)
            raise
