"""Put files aside, and bring them back."""

import json
import os
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.workspace.files.changing import existing, vacant
from termdeck.workspace.files.names import explained, shown

_ITEM, _ORIGIN = "item", "origin.json"


@dataclass(frozen=True)
class TrashItem:
    id: str
    workspace: str
    path: str
    trashed_at: float


class Trash:
    """One trash for all workspaces. Each item has a folder, with a note of its origin."""

    def __init__(self, paths: Paths) -> None:
        self._folder = paths.data / "trash"

    def add(self, root: Path, given: str | Path) -> str:
        """Returns its id."""
        with explained("trash", given):
            path = existing(root, given)
            slot = self._new_slot(root, str(path.relative_to(root)))
            shutil.move(path, slot / _ITEM)
        return slot.name

    def gather(self, source: Path, names: Iterable[str], root: Path, folder: str) -> str:
        """Take these from `source` as one item, which is restored as `folder` in `root`."""
        with explained("trash files of", source):
            slot = self._new_slot(root, folder)
            for name in names:
                (slot / _ITEM / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source / name, slot / _ITEM / name)
        return slot.name

    def items(self, root: Path | None = None) -> list[TrashItem]:
        """The items of one workspace, or of all, newest first."""
        held = (one for one in self._noted() if os.path.lexists(self._folder / one.id / _ITEM))
        found = (one for one in held if root is None or one.workspace == str(root))
        return sorted(found, key=lambda item: -item.trashed_at)

    def restore(self, item: TrashItem, root: Path, to: str) -> str:
        slot = self._folder / item.id
        if not root.is_dir():
            raise TermdeckError(f"its workspace {shown(root)} is gone; give --to PATH")
        with explained("restore", item.path):
            target = vacant(root, to)
            shutil.move(slot / _ITEM, target)
            shutil.rmtree(slot)
        return str(target.relative_to(root))

    def prune(self, before: float) -> None:
        for old in (one for one in self._noted() if one.trashed_at < before):
            # The note goes last, so that what cannot be deleted is tried again.
            with suppress(OSError):
                item = self._folder / old.id / _ITEM
                is_folder = item.is_dir() and not item.is_symlink()
                shutil.rmtree(item) if is_folder else item.unlink(missing_ok=True)
                shutil.rmtree(item.parent)

    def _new_slot(self, root: Path, path: str) -> Path:
        slot = private_folder(self._folder) / secrets.token_hex(4)
        slot.mkdir()
        origin = {"workspace": str(root), "path": path, "trashed_at": time.time()}
        (slot / _ORIGIN).write_text(json.dumps(origin))
        return slot

    def _noted(self) -> list[TrashItem]:
        found = []
        for note in self._folder.glob(f"*/{_ORIGIN}"):
            with suppress(OSError, ValueError, KeyError, TypeError):  # Half made, or damaged.
                origin = json.loads(note.read_bytes())
                place = (str(origin["workspace"]), str(origin["path"]))
                found.append(TrashItem(note.parent.name, *place, float(origin["trashed_at"])))
        return found


def prune_trash(paths: Paths, days: float) -> None:
    """Delete what has been there for longer; with 0 days, nothing."""
    if days:
        Trash(paths).prune(time.time() - days * 86400)
