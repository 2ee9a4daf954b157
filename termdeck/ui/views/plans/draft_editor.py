"""Edit a draft's markdown in place. Every change is saved as it is made."""

import asyncio
import time
from collections import deque
from functools import partial

from termdeck.core.errors import TermdeckError
from termdeck.plans.drafting.draft_files import Draft
from termdeck.terminal.events import Key, Mouse
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.view import View
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.plans.actions import writable_drafts
from termdeck.ui.widgets.field import TEXT_LIMIT, Field
from termdeck.ui.widgets.steps import WHEEL_LINES, wheel_step

_UNDO_STEPS = 50
_BURST_SECONDS = 1.0
"""Changes that follow each other faster than this are undone together."""


class _SeekableField(Field):
    """A field whose cursor can be put back where it was."""

    @property
    def position(self) -> int:
        return int(self._edit.edit_pos)

    def move_to(self, position: int) -> None:
        self._edit.set_edit_pos(position)


class DraftEditor(View):
    modes = ("draft-edit", "edit")
    takes_text = True

    def __init__(self, client: Client, draft: Draft) -> None:
        super().__init__(client)
        self._draft, self._drafts = draft, writable_drafts(client)
        text = self._drafts.texts[draft.id].expandtabs(4)
        if len(text) > TEXT_LIMIT:
            raise TermdeckError("this draft is too long to edit here; use your editor")
        self.field: _SeekableField = _SeekableField(
            text, "# A title", multiline=True, changed=self._changed
        )
        self._text = self._saved = self.field.text
        self._earlier: deque[tuple[str, int]] = deque(maxlen=_UNDO_STEPS)
        self._position = 0
        """Where the cursor was before the latest key or paste."""
        self._changed_at = 0.0
        self._saving: asyncio.Task[None] | None = None
        self._height = 1
        self.field.move_to(0)

    def lines(self, width: int, height: int) -> list[Line]:
        self._height = max(1, height - 1)
        body = self.field.lines(width - 2, self._height)
        self.cursor = (self.field.cursor[0] + 1, self.field.cursor[1] + 1)
        title = [("muted", "Editing › "), ("heading", self._draft.title)]
        state = ("muted", " saved") if self._saved == self._text else ("warning", " not yet saved")
        return [title_bar(title, [state], width), *([("text", " "), *line] for line in body)]

    def _changed(self) -> None:
        now = time.monotonic()
        if now - self._changed_at > _BURST_SECONDS:
            self._earlier.append((self._text, self._position))
        self._text, self._changed_at = self.field.text, now
        if self._saving is None or self._saving.done():
            self._saving = self.client.deck.events.spawn(self._save())

    async def _save(self) -> None:
        """Goes on after the view has closed, or the client has detached."""
        while (text := self._text) != self._saved:
            await self._drafts.edit(self._draft, text)
            self._saved = text
        self.client.redraw()

    def handler(self, action: str) -> Handler | None:
        moves = {"up": -1, "down": 1, "page-up": -self._height, "page-down": self._height}
        if action in moves:
            return partial(self._move, moves[action])
        return super().handler(action)

    def _move(self, lines: int) -> None:
        for _ in range(abs(lines)):
            self.field.move_line("down" if lines > 0 else "up")

    def press(self, key: Key) -> None:
        self._position = self.field.position
        super().press(key)

    def typed(self, text: str) -> None:
        self._position = self.field.position
        self.field.insert(text.expandtabs(4))

    def mouse(self, event: Mouse) -> None:
        if step := wheel_step(event):
            self._move(step * WHEEL_LINES)
        elif event.action == "press" and event.y > 0:
            self._move(event.y - 1 - self.field.cursor[1])

    def on_indent(self) -> None:
        self.field.insert("  ")

    def on_undo(self) -> None:
        if self._earlier:
            self._changed_at = time.monotonic()  # So that undoing is not itself remembered.
            text, position = self._earlier.pop()
            self.field.set_text(text)
            self.field.move_to(position)
            self._changed_at = 0.0

    def on_done(self) -> None:
        self.close()
