"""Carry out a revert's steps, or take them back.

Every new file is first written to a staging folder, and every old one is moved there. So the
workspace changes only by renames, and taking them back needs neither git nor free space for files.
"""

import errno
import os
import shutil
import stat
from collections.abc import Iterable

from termdeck.checkpoints.confined import NOT_THERE, ConfinedFolder
from termdeck.checkpoints.errors import StalePreview
from termdeck.checkpoints.journal import RevertJournal, RevertPhase
from termdeck.checkpoints.relative import lineage, parent
from termdeck.checkpoints.snapshot import SYMLINK
from termdeck.checkpoints.steps import FileStep, FolderStep, RevertSteps
from termdeck.core.text import one_line

_FLUSHED_ONE_BY_ONE = 200


class FileSwap:
    def __init__(self, journal: RevertJournal) -> None:
        self._journal = journal
        self._disk = ConfinedFolder(journal.objects.root)
        self._files = list(enumerate(journal.steps.files))

    def run(self) -> None:
        """Bring the workspace to its new state. `settle` must follow, however this ends."""
        self._stage()
        self._journal.steps = self._with_read_only_folders(self._journal.steps)
        self._journal.enter(RevertPhase.MOVING)
        folders = self._journal.steps.folders
        self._open_up(folders)
        for at, step in self._files:
            if step.new is None:
                self._move_out(at, step)
        for folder in reversed(folders):
            if folder.new is None:
                self._disk.remove_folder(folder.path)
        for folder in folders:
            if folder.old is None:
                self._disk.make_folder(folder.path)
        for at, step in self._files:
            if step.new:
                if step.old:
                    self._move_out(at, step)
                self._disk.move(self._staged("new", at), step.path)
        self._set_modes((folder.path, folder.new) for folder in folders)
        self._flush_folders()
        self._journal.enter(RevertPhase.NEW)

    def settle(self) -> None:
        """Take back an unfinished revert, and tidy up. This may itself be killed and run again."""
        if self._journal.phase is RevertPhase.MOVING:
            self._take_back()
            self._flush_folders()
            self._journal.enter(RevertPhase.OLD)
        if self._disk.is_folder(self._journal.staging):
            shutil.rmtree(self._disk.root / self._journal.staging)
        self._journal.close()

    def _staged(self, side: str, at: int) -> str:
        return f"{self._journal.staging}/{side}-{at}"

    def _stage(self) -> None:
        self._disk.make_folder(self._journal.staging)
        self._disk.create(f"{self._journal.staging}/.gitignore", 0o600, b"*\n", None)
        incoming = [(at, step.path, step.new) for at, step in self._files if step.new]
        contents = self._journal.objects.read_each([new.blob for _, _, new in incoming])
        for (at, path, new), content in zip(incoming, contents, strict=True):
            owner = self._disk.status(path) or os.stat(self._disk.root)
            self._disk.create(self._staged("new", at), new.mode, content, owner)
        self._flush([self._staged("new", at) for at, _, new in incoming if new.mode != SYMLINK])

    def _flush(self, paths: list[str]) -> None:
        if len(paths) > _FLUSHED_ONE_BY_ONE:
            os.sync()
        else:
            for path in paths:
                self._disk.flush(path)

    def _flush_folders(self) -> None:
        touched = {parent(step.path) for _, step in self._files}
        self._flush([path for path in touched if not path or self._disk.is_folder(path)])

    def _with_read_only_folders(self, steps: RevertSteps) -> RevertSteps:
        """Add the folders that have to be writable for a moment, so their modes are put back."""
        folders = {folder.path: folder for folder in steps.folders}
        for path in {parent(step.path) for step in steps.files + steps.folders} - {"", *folders}:
            status = self._disk.status(path)
            if status and not status.st_mode & stat.S_IWUSR:
                mode = stat.S_IMODE(status.st_mode)
                folders[path] = FolderStep(path, mode, mode)
        return RevertSteps(steps.files, tuple(sorted(folders.values())))

    def _open_up(self, folders: Iterable[FolderStep]) -> None:
        for folder in folders:
            status = self._disk.status(folder.path)
            if status and stat.S_ISDIR(status.st_mode):
                self._disk.set_folder_mode(folder.path, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)

    def _set_modes(self, modes: Iterable[tuple[str, int | None]]) -> None:
        for path, mode in reversed(list(modes)):
            if mode is not None and self._disk.is_folder(path):
                self._disk.set_folder_mode(path, mode)

    def _move_out(self, at: int, step: FileStep) -> None:
        # Checked after the move, when nobody can open it by its name any more.
        self._disk.move(step.path, self._staged("old", at))
        if self._disk.entry(self._staged("old", at)) != step.old:
            raise StalePreview(f"{one_line(step.path)} changed during the revert")

    def _take_back(self) -> None:
        """Whatever someone has edited since the revert stopped stays as it is."""
        if not self._disk.is_folder(self._journal.staging):
            return
        folders = self._journal.steps.folders
        self._open_up(folders)
        for at, step in self._files:
            staged = self._staged("new", at)
            moved_in = step.new and not self._disk.status(staged)
            if moved_in and self._disk.entry(step.path) == step.new:
                self._disk.move(step.path, staged)
        for folder in reversed(folders):
            if folder.old is None:
                self._remove_if_empty(folder.path)
        for folder in folders:
            if folder.new is None:
                self._make_way(folder.path)
        for at, step in self._files:
            moved_out = self._disk.status(self._staged("old", at))
            if moved_out and not self._disk.status(step.path) and self._make_way(parent(step.path)):
                self._disk.move(self._staged("old", at), step.path)
        self._set_modes((folder.path, folder.old) for folder in folders)

    def _remove_if_empty(self, folder: str) -> None:
        try:
            self._disk.remove_folder(folder)
        except OSError as error:
            if error.errno not in (*NOT_THERE, errno.ENOTEMPTY, errno.EEXIST):
                raise

    def _make_way(self, folder: str) -> bool:
        """Create `folder` if it is missing. False when something else has taken its place."""
        for step in reversed(list(lineage(folder))):
            if not self._disk.status(step):
                self._disk.make_folder(step)
            elif not self._disk.is_folder(step):
                return False
        return True
