"""Complete `@file` in a text field. The files are listed and matched off the loop."""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import visible
from termdeck.ui.text.path_matching import best_paths
from termdeck.ui.text.spans import Line, fit, layered
from termdeck.ui.view import View
from termdeck.ui.widgets.field import Field
from termdeck.ui.widgets.scrolling import SelectionBox
from termdeck.workspace.files.listing import all_files, entries
from termdeck.workspace.files.names import shown

_LONGEST_QUERY = 300
_MENTION = re.compile(r'(?<![^\s(])@(?:"(?P<quoted>[^"\n]*)|(?P<bare>[^\s"@]*))\Z')
_OUTSIDE = ("/", "~/", "./", "../")
"""A path that begins so is completed folder by folder, and may lead to ignored files."""


class Mentions:
    def __init__(self, view: View, field: Field, folder: str) -> None:
        self._view, self._field, self._folder = view, field, folder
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
        if query.startswith(_OUTSIDE):
            self._matches = await asyncio.to_thread(_in_folder, self._folder, query)
        else:
            self._files = self._files or asyncio.ensure_future(
                asyncio.to_thread(_files_in, self._folder)
            )
            best = await best_paths(query, await asyncio.shield(self._files))
            self._matches = sorted(best, key=lambda path: path != query)
        self.list.selected, self._is_fresh = 0, True
        if self._is_accepted:
            self.accept()
        self._view.client.redraw()

    def accept(self) -> None:
        """If it is typed ahead of the matches, it waits for them."""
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
        why = "No file matches." if self._is_fresh else "Reading…"
        return self.list.lines(width, height) or [[("muted", f" {why}")]]

    def _item_lines(self, index: int, width: int) -> list[Line]:
        path = self._matches[index]
        folder = path.rstrip("/").rpartition("/")[0]
        name = path.removeprefix(f"{folder}/")
        line = fit([("text", f" {shown(name)}"), ("muted", f"  {shown(folder)}")], width)
        return [layered(line, "selected strong") if index == self.list.selected else line]


def _can_be_typed(path: str) -> bool:
    return "\n" not in path and visible(path) == path


def _files_in(folder: str) -> list[str]:
    with suppress(TermdeckError, OSError):
        return [*filter(_can_be_typed, all_files(Path(folder)))]
    return []


def _in_folder(folder: str, query: str) -> list[str]:
    above, _, start = query.rpartition("/")
    with suppress(TermdeckError):
        found = entries(Path(folder, os.path.expanduser(f"{above}/")), "")
        return [
            f"{above}/{one.path}{'/' if one.is_folder else ''}"
            for one in found
            if one.path.lower().startswith(start.lower()) and _can_be_typed(one.path)
            if start or not one.path.startswith(".")
        ]
    return []
