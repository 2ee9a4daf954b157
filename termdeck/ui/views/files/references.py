"""Open a `path:line` that a pane or a transcript shows."""

import asyncio
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.deck.foreground import current_folder
from termdeck.deck.session import Session
from termdeck.terminal.rows import Row
from termdeck.ui.client import Client
from termdeck.ui.text.spans import head
from termdeck.ui.views.files.tree import TreeView
from termdeck.ui.views.files.viewer import view_file
from termdeck.ui.views.picker import Picker, PickerItem
from termdeck.ui.visits.visit import visit
from termdeck.workspace.files.names import shown
from termdeck.workspace.files.references import Reference, references
from termdeck.workspace.root import workspace_root

_LIKELY = re.compile(r'File "[^"]+", line \d+|\S*\w(?::|#L)\d+')


def reference_at(text: str, column: int) -> bool:
    """Whether that cell looks like part of one. It does not ask the disk."""
    at = len(head(text, column))
    return any(found.start() <= at < found.end() for found in _LIKELY.finditer(text))


def click_in_pane(client: Client, session: Session, x: int, y: int) -> None:
    rows = session.terminal.rows()
    if not 0 <= y < len(rows) or x >= len(rows[y].cells):
        return
    first = last = y
    while first and rows[first - 1].wrapped:
        first -= 1
    while last + 1 < len(rows) and rows[last].wrapped:
        last += 1
    text, column = _joined(rows[first : last + 1]), sum(len(row.cells) for row in rows[first:y]) + x

    if session.machine:
        if reference_at(text, column):
            visit(client, session, "open-reference", text=text, column=column)
    elif any(map(str.isdigit, text)):
        client.spawn(open_in_pane(client, session, text, column))


async def open_in_pane(client: Client, session: Session, text: str, column: int) -> None:
    await open_at(client, text, column, await current_folder(client.deck, session))


async def open_at(client: Client, text: str, column: int, folder: str) -> bool:
    """Returns whether that cell is in the name of a file."""
    at = len(head(text, column))
    root, found = await asyncio.to_thread(_look, text, folder)
    if hit := next((one for one in found if one.start <= at < one.end), None):
        await open_path(client, root, hit.path, hit.line)
    return hit is not None


async def pick_reference(client: Client, text: str, folder: str) -> None:
    """The last in `text` comes first, since that is the newest."""
    root, found = await asyncio.to_thread(_look, text, folder)
    places = {(one.path, one.line): one for one in reversed(found)}.values()
    entries = [
        PickerItem(shown(text[one.start : one.end]), partial(_spawn_open, client, root, one))
        for one in places
    ]
    if not entries:
        raise TermdeckError("no path:line on the screen names a file")
    if len(entries) == 1:
        await open_path(client, root, found[-1].path, found[-1].line)
    else:
        client.open(Picker(client, "Open a file", entries))


def _joined(rows: Sequence[Row]) -> str:
    return "".join(row.text if row.wrapped else row.text + "\n" for row in rows)


def _look(text: str, folder: str) -> tuple[Path, list[Reference]]:
    root = workspace_root(Path(folder)) if Path(folder).is_dir() else Path(folder)
    return root, list(references(text, (Path(folder), root)))


def _spawn_open(client: Client, root: Path, reference: Reference) -> None:
    client.spawn(open_path(client, root, reference.path, reference.line))


async def open_path(client: Client, root: Path, path: Path, line: int) -> None:
    """A file in the viewer, and a folder in the tree."""
    is_folder = await asyncio.to_thread(path.is_dir)
    if not path.is_relative_to(root):
        root = await asyncio.to_thread(workspace_root, path if is_folder else path.parent)
    inside = str(path.relative_to(root))
    if is_folder:
        client.open(TreeView(client, root, inside))
    else:
        view_file(client, root, inside, line)
