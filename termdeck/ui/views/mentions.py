"""Complete `@file` in a text field. The files are listed and matched off the loop."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.machines.messages import checked
from termdeck.prompts.mentioned import OUTSIDE, can_be_typed, files_to_mention
from termdeck.ui.text.path_matching import best_paths
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.view import View
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.scrolling import SelectionBox
from termdeck.workspace.files.names import shown

_LONGEST_QUERY = 300
_MENTION = re.compile(r'(?<![^\s(])@(?:"(?P<quoted>[^"\n]*)|(?P<bare>[^\s"@]*))\Z')


class Mentions:
    def __init__(self, view: View, field: Field, session: Session) -> None:
        self._view, self._field, self._session = view, field, session
        self._typed: re.Match[str] | None = None
        """The mention that ended at the cursor after the last edit."""
        self._matches: Sequence[str] = ()
        self._is_fresh = self._is_accepted = False
        self._files: asyncio.Future[list[str]] | None = None
        self._matching: asyncio.Task[None] | None = None
        self.list = SelectionBox(view.client, lambda: len(self._matches), self._item_lines)

    @property
    def is_open(self) -> bool:
        """A mention is being typed: the cursor has not left it, and Esc has not put it away."""
        now = self._mention()
        return bool(now and self._typed and now[0] == self._typed[0])

    @property
    def has_offer(self) -> bool:
        """Files are listed, and what is typed is not one of them already."""
        listed = bool(self._matches) and self._query != self._chosen
        return self.is_open and (listed or self._is_accepted)

    @property
    def _query(self) -> str:
        return (self._typed["quoted"] or self._typed["bare"] or "") if self._typed else ""

    @property
    def _chosen(self) -> str:
        return self._matches[self.list.selected]

    def _mention(self) -> re.Match[str] | None:
        return _MENTION.search(self._field.before_cursor[-_LONGEST_QUERY:])

    def edited(self) -> None:
        listed, mention = self._matches, self._mention()
        self.dismiss()
        if mention:
            # The last list stays until the next is there, so that it does not flicker.
            self._typed, self._matches = mention, listed
            self._matching = self._view.client.deck.events.spawn(self._match(self._query))

    def dismiss(self) -> None:
        if self._matching:
            self._matching.cancel()
        self._typed, self._matches, self._is_fresh, self._is_accepted = None, (), False, False

    async def _match(self, query: str) -> None:
        if query.startswith(OUTSIDE):
            self._matches = await self._listed(query)
        else:
            if self._files is None or (self._files.done() and not self._files.result()):
                self._files = asyncio.ensure_future(self._listed(""))
            best = await best_paths(query, await asyncio.shield(self._files))
            self._matches = sorted(best, key=lambda path: path != query)
        self.list.selected, self._is_fresh = 0, True
        if self._is_accepted:
            self.accept()
        self._view.client.redraw()

    async def _listed(self, query: str) -> list[str]:
        session = self._session
        if not session.machine:
            return await asyncio.to_thread(files_to_mention, session.folder, query)
        if not session.offline:
            with suppress(TermdeckError):
                call = self._view.client.call("machine mentions", session=session.id, query=query)
                found = checked(await call, list[str])
                return await asyncio.to_thread(lambda: [*filter(can_be_typed, found)])
        return []

    def accept(self) -> None:
        """Complete the mention. If the matches are not there yet, do that when they come."""
        self._is_accepted = not self._is_fresh
        if not self._is_fresh:
            self._view.client.spawn(self._matched())
        elif self._typed and self._matches and self.is_open:
            path = self._chosen
            quote = '"' if re.search(r"\s|@", path) else ""
            ending = "" if path.endswith("/") else f"{quote} "
            self._field.replace_before(len(self._typed[0]), f"@{quote}{path}{ending}")

    async def _matched(self) -> None:
        """Keys wait for what a key has started, so those typed after Tab follow the path."""
        if self._matching:
            await asyncio.wait([self._matching])

    def lines(self, width: int, height: int) -> list[Line]:
        why = self._session.offline or ("No file matches." if self._is_fresh else "Reading…")
        return self.list.lines(width, height) or [[("muted", f" {why}")]]

    def _item_lines(self, index: int, width: int) -> list[Line]:
        path = self._matches[index]
        folder = path.rstrip("/").rpartition("/")[0]
        name = path.removeprefix(f"{folder}/")
        line = fit([("text", f" {shown(name)}"), ("muted", f"  {shown(folder)}")], width)
        return [layered(line, "selected strong") if index == self.list.selected else line]
