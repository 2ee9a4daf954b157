"""Find a file by a few letters of its path."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from termdeck.ui.client import Client
from termdeck.ui.text.path_matching import best_paths
from termdeck.ui.views.files.preview import file_previewed
from termdeck.ui.views.files.viewer import view_file
from termdeck.ui.views.finder import FinderItem, FinderView
from termdeck.ui.widgets.preview import Previewed
from termdeck.workspace.files.listing import all_files
from termdeck.workspace.files.names import shown

_LONGEST_PATH = 1000


class PathPicker(FinderView):
    """Matches in a thread, so there may be any number of paths. `name:12` also gives a line."""

    def __init__(
        self,
        client: Client,
        read: Callable[[], Sequence[str]],
        pick: Callable[[str, int], object],
        previewed: Callable[[str, int], Previewed],
    ) -> None:
        """`read` is called in a thread. The other two take a path and a line."""
        super().__init__(client, "Find a file", ())
        self._read, self._pick, self._preview_of = read, pick, previewed
        self._changed = asyncio.Event()
        self._is_fresh = self._is_accepted = False
        self.cleanup.callback(client.deck.events.spawn(self._match()).cancel)

    def filter(self) -> None:
        self._is_fresh = False
        self._changed.set()

    async def _match(self) -> None:
        paths = await asyncio.to_thread(self._read)
        self.title = f"Find a file among {len(paths):,}"
        while True:
            self._changed.clear()
            text = self.field.text[:_LONGEST_PATH]
            query, colon, line = text.rpartition(":")
            if not (colon and (not line or (line.isdecimal() and len(line) < 10))):
                query, line = text, ""
            best = await best_paths(query, paths, self._changed.is_set)
            if not self._changed.is_set():
                self._list(best, int(line or 0))
            await self._changed.wait()

    def _list(self, paths: list[str], line: int) -> None:
        self.matches = [
            FinderItem(
                shown(name),
                partial(self._pick, path, line),
                shown(folder),
                previewed=partial(self._preview_of, path, line),
            )
            for path in paths
            for folder, _, name in [path.rpartition("/")]
        ]
        self.listbox.selected, self._is_fresh = 0, True
        self.client.redraw()
        if self._is_accepted:
            self.on_accept()

    def nothing(self) -> str:
        return super().nothing() if self._is_fresh else "Reading…"

    def on_accept(self) -> None:
        """Enter that is typed ahead of the matches waits for them."""
        self._is_accepted = not self._is_fresh
        if self._is_fresh:
            super().on_accept()


class Finder(PathPicker):
    def __init__(self, client: Client, root: Path) -> None:
        super().__init__(
            client,
            partial(all_files, root),
            partial(view_file, client, root),
            partial(file_previewed, root),
        )
