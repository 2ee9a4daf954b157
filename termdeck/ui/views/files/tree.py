"""A workspace's files as a tree, with git's marks."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from termdeck.checkpoints.relative import lineage, parent
from termdeck.core.errors import TermdeckError
from termdeck.core.text import age
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line, Span
from termdeck.ui.views.dialog import Ask, Confirm
from termdeck.ui.views.files.actions import file_actions
from termdeck.ui.views.files.finder import Finder
from termdeck.ui.views.files.preview import file_previewed
from termdeck.ui.views.files.viewer import file_search, view_file
from termdeck.ui.views.page import title_bar
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.views.rows import Actions, ListRow, RowsView
from termdeck.ui.widgets.preview import ItemPreview, Previewed
from termdeck.ui.workspace_names import workspace_title
from termdeck.workspace.files.listing import FolderItem, entries
from termdeck.workspace.files.names import shown
from termdeck.workspace.pacing import paced
from termdeck.workspace.repository.status import StatusEntry, read_status

_ROLES = {"A": "ok", "?": "ok", "D": "error", "!": "error"}


def mark_of(change: StatusEntry, side: int | None = None) -> Span:
    """`side` is 0 for the index and 1 for the file; without one, whichever says more."""
    letter = change.code.strip(".")[0] if side is None else change.code[side]
    letter = "!" if change.conflict else letter
    return _ROLES.get(letter, "warning"), letter


class TreeView(RowsView):
    modes = ("tree", "file", "preview", "list")
    empty = "This folder is empty."

    def __init__(self, client: Client, root: Path, folder: str = "") -> None:
        """It opens with `folder` unfolded and selected."""
        super().__init__(client)
        self._root = root
        self._unfolded = frozenset(map(str, (folder, *Path(folder).parents))) - {"", "."}
        self._marks: dict[str, Span] = {}
        self._wanted = folder
        self.preview = ItemPreview(self, self.previewed)

    async def load(self) -> None:
        await self._list()
        marks = await asyncio.to_thread(_marks, self._root)
        if marks != self._marks:
            self._marks = marks
            await self._list()

    async def _list(self) -> None:
        unfolded, wanted, self._wanted = self._unfolded, self._wanted, ""
        rows = await asyncio.to_thread(lambda: list(self._rows("", unfolded)))
        if unfolded == self._unfolded:
            self.show(rows, wanted)

    def _rows(self, folder: str, unfolded: frozenset[str]) -> Iterator[ListRow]:
        indent = "  " * (folder.count("/") + 1) if folder else ""
        for entry in paced(entries(self._root, folder)):
            is_open = entry.is_folder and entry.path in unfolded
            role, mark = self._marks.get(entry.path, ("text", " "))
            name = shown(os.path.basename(entry.path))
            arrow = ("▾ " if is_open else "▸ ") if entry.is_folder else "  "
            left = [(role, f"{mark} "), ("muted", indent + arrow)]
            left.append(("accent", f"{name}/") if entry.is_folder else (role, name))
            if entry.link:
                left.append(("muted", f" → {shown(entry.link)}"))
            yield ListRow(entry.path, left, (), partial(self._actions, entry))
            if is_open:
                try:
                    yield from self._rows(entry.path, unfolded)
                except TermdeckError as error:
                    yield ListRow("", [("warning", f"      {indent}{error}")])

    def previewed(self) -> Previewed | None:
        return file_previewed(self._root, self.row.key) if self.row and self.row.key else None

    def list_width(self, width: int) -> int:
        return min(max(44, width // 3), 64)

    def heading(self, width: int) -> list[Line]:
        place = workspace_title(self.client, self._root)
        return [title_bar([("heading", "Files"), ("muted", f"  {place}")], [], width)]

    def _actions(self, entry: FolderItem) -> Actions:
        path = entry.path
        actions = file_actions(self.client, self._root, path)
        is_open, view = path in self._unfolded, partial(view_file, self.client, self._root, path)
        if entry.is_folder:
            del actions["edit"]
            actions["unfold"] = partial(self._fold, path, False)
        return actions | {
            "open": partial(self._fold, path, is_open) if entry.is_folder else view,
            "fold": partial(self._fold, path if is_open else parent(path), True),
            "create": partial(self._ask_name, path if entry.is_folder else parent(path)),
            "move": partial(self._ask_place, path),
            "trash": partial(self._ask_to_trash, path),
        }

    def _fold(self, folder: str, folded: bool) -> None:
        self._unfolded = self._unfolded - {folder} if folded else self._unfolded | {folder}
        self._wanted = folder
        self.client.spawn(self._list())

    def _change(self, command: str, **arguments: object) -> None:
        async def change() -> None:
            path = await self.client.call(command, workspace=str(self._root), **arguments)
            self._unfolded |= set(lineage(parent(path)))
            self._wanted = path

        self.do(change())

    def on_create(self) -> None:
        self._ask_name("")

    def _ask_name(self, folder: str) -> None:
        def create(name: str) -> None:
            self._change("file create", path=os.path.join(folder, name))

        title = f"New in {shown(folder or self._root.name)}/ (a folder ends in /)"
        self.client.open(Ask(self.client, title, create))

    def _ask_place(self, path: str) -> None:
        def move(to: str) -> None:
            # The field shows stand-ins for control characters, so restore the folder's real name.
            offered = f"{shown(parent(path))}/"
            to = f"{parent(path)}/{to[len(offered) :]}" if to.startswith(offered) else to
            self._change("file move", path=path, to=to)

        self.client.open(Ask(self.client, "Rename or move to", move, shown(path)))

    def _ask_to_trash(self, path: str) -> None:
        question = f"Move {shown(path)} to the trash?"
        self.client.open(
            Confirm(self.client, "Trash", question, lambda: self.do(self._trash(path)))
        )

    async def _trash(self, path: str) -> str:
        await self.client.call("file trash", workspace=str(self._root), path=path)
        return f"{shown(path)} is in the trash, and can be restored"

    def on_restore(self) -> None:
        async def pick() -> None:
            choices = [
                PickerItem(
                    shown(item["path"]),
                    partial(self._change, "file restore", item=item["id"]),
                    remark=age(time.time() - item["trashed_at"]),
                )
                for item in await self.client.call("file trashed", workspace=str(self._root))
            ]
            if not choices:
                raise TermdeckError("the trash is empty")
            self.client.open(Picker(self.client, "Restore from the trash", choices))

        self.client.spawn(pick())

    def on_find(self) -> None:
        self.client.open(Finder(self.client, self._root))

    def on_search(self) -> None:
        self.client.open(file_search(self.client, self._root))


def _marks(root: Path) -> dict[str, Span]:
    marks: dict[str, Span] = {}
    with suppress(TermdeckError):  # Without git or a repository, a tree has no marks.
        for change in paced(read_status(root).changes):
            marks |= dict.fromkeys(lineage(parent(change.path)), ("warning", "•"))
            marks[change.path] = mark_of(change)
    return marks
