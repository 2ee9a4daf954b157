"""Put files aside, and bring them back."""

import os
import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.workspace.files.changing import existing, vacant
from termdeck.workspace.files.names import explained, shown


@dataclass(frozen=True)
class Trashed:
    id: str
    path: str
    trashed_at: float


def prune_trash(paths: Paths, days: float) -> None:
    """Delete what has been in any workspace's trash for longer; with 0 days, nothing."""
    for slot in _folder(paths).glob("*") if days else ():
        with suppress(OSError):
            if (slot / "origin").lstat().st_mtime < time.time() - days * 86400:
                # The link goes last, so that what cannot be deleted is tried again.
                item = slot / "item"
                is_folder = item.is_dir() and not item.is_symlink()
                shutil.rmtree(item) if is_folder else item.unlink(missing_ok=True)
                shutil.rmtree(slot)


def _folder(paths: Paths) -> Path:
    return paths.data / "trash"


class Trash:
    """One workspace's. A slot holds the `item`, and a link named `origin` to where it was."""

    def __init__(self, paths: Paths, root: Path) -> None:
        self._folder, self._root = _folder(paths), root

    def add(self, given: str | Path) -> Trashed:
        with explained("trash", given):
            path = existing(self._root, given)
            slot = self._new_slot(path)
            shutil.move(path, slot / "item")
            return self._read(slot)

    def gather(self, source: Path, names: Iterable[str], folder: str) -> Trashed:
        """Take these from `source` as one item, which is restored as `folder`."""
        with explained("trash files of", source):
            slot = self._new_slot(self._root / folder)
            for name in names:
                (slot / "item" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source / name, slot / "item" / name)
            return self._read(slot)

    def items(self) -> list[Trashed]:
        """Newest first."""
        found = []
        for slot in self._folder.glob("*"):
            with suppress(OSError, ValueError):  # Half made, or another workspace's.
                found.append(self._read(slot))
        return sorted(found, key=lambda item: -item.trashed_at)

    def restore(self, wanted: str, to: str | Path | None = None) -> str:
        """`wanted` is an id, or the path that it had."""
        item = next((item for item in self.items() if wanted in (item.id, item.path)), None)
        if item is None:
            raise TermdeckError(f"{shown(wanted)} is not in the trash; see `termdeck file trashed`")
        slot = self._folder / item.id
        with explained("restore", item.path):
            target = vacant(self._root, to or item.path)
            shutil.move(slot / "item", target)
            (slot / "origin").unlink()
            slot.rmdir()
        return str(target.relative_to(self._root))

    def _new_slot(self, origin: Path) -> Path:
        slot = private_folder(self._folder) / secrets.token_hex(4)
        slot.mkdir()
        (slot / "origin").symlink_to(origin)
        return slot

    def _read(self, slot: Path) -> Trashed:
        os.lstat(slot / "item")
        origin = slot / "origin"
        path = origin.readlink().relative_to(self._root)
        return Trashed(slot.name, str(path), origin.lstat().st_mtime)
