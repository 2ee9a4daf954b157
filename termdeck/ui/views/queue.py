"""The prompts that wait for one agent, to edit, reorder and remove."""

from functools import partial

from termdeck.core.text import one_line
from termdeck.deck.session import Session
from termdeck.prompts.drafts import ComposerDrafts
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line, fit, layered, wrap
from termdeck.ui.views.dialog import Confirm, DialogBox
from termdeck.ui.views.form import Form
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.scrolling import SelectionBox, list_step


class QueueView(DialogBox):
    modes = ("queue", "list")
    takes_text = False
    widest = 96

    def __init__(self, client: Client, session: Session) -> None:
        super().__init__(client, f"Queue of {session.label}")
        self._session = session
        self._listbox = SelectionBox(client, lambda: len(self._prompts()), self._item_lines)
        self._listbox.item_height = 2
        self._selected = next((prompt.id for prompt in self._prompts()), 0)

    def _prompts(self) -> list[QueuedPrompt]:
        return self.client.deck.part(PromptQueue).waiting(self._session.id)

    def _index(self) -> int | None:
        """None when the selected prompt has gone to the agent: no key then acts on another."""
        return next((n for n, one in enumerate(self._prompts()) if one.id == self._selected), None)

    def body(self, width: int, height: int) -> list[Line]:
        # From the top each time, so that as many of the earlier prompts show as fit.
        self._listbox.top, self._listbox.selected = 0, self._index() or 0
        empty = wrap([("muted", "Nothing waits. A prompt for a busy agent is kept here.")], width)
        return self._listbox.lines(width, height) or list(empty)

    def _item_lines(self, index: int, width: int) -> list[Line]:
        prompt = self._prompts()[index]
        line = fit([("muted", f"{index + 1:>2} "), ("text", one_line(prompt.text, width))], width)
        selected = prompt.id == self._selected
        return [layered(line, "selected strong") if selected else line, _status_line(prompt)]

    def handler(self, action: str) -> Handler | None:
        index, prompts = self._index(), self._prompts()
        if prompts and (step := list_step(action, max(1, self._listbox.height // 2), len(prompts))):
            place = 0 if index is None else max(0, min(index + step, len(prompts) - 1))
            return lambda: setattr(self, "_selected", prompts[place].id)
        if action == "back":
            return self.close
        if action == "resume" and any(prompt.held for prompt in prompts):
            return partial(self.client.run, "queue resume", session=self._session.id)
        if index is None:
            return None
        prompt, run = prompts[index], self.client.run
        handlers: dict[str, Handler] = {
            "edit": lambda: self.client.open(_PromptEditForm(self.client, prompt)),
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
        remove = partial(self.client.run, "queue remove", id=prompt.id)
        self.client.open(Confirm(self.client, "Remove this prompt?", one_line(prompt.text), remove))


def _status_line(prompt: QueuedPrompt) -> Line:
    role = "error" if prompt.status is PromptStatus.FAILED else "muted"
    role, word = ("warning", "held") if prompt.held else (role, prompt.status)
    return [(role, "   " + ": ".join(filter(None, (word, prompt.problem))))]


class _PromptEditForm(Form):
    """Pauses the queue while it is open, or the prompt could be sent uncorrected."""

    def __init__(self, client: Client, prompt: QueuedPrompt) -> None:
        super().__init__(client, "Edit", {"Prompt": Field(prompt.text, multiline=True)}, self._save)
        self._prompt, self._queue = prompt, client.deck.part(PromptQueue)
        self.cleanup.callback(self._queue.pause(prompt.session))

    async def _save(self, values: dict[str, str]) -> None:
        prompt, text = self._prompt, values["Prompt"]
        if prompt not in self._queue.waiting(prompt.session):
            # The prompt was removed or sent meanwhile, so keep the new text in the composer.
            self.client.deck.part(ComposerDrafts).rescue(prompt.session, text)
        await self.client.call("queue edit", id=prompt.id, text=text)
