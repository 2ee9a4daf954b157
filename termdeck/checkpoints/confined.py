"""File operations below a root that never pass through a symlink."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from termdeck.checkpoints.objects import blob_id
from termdeck.checkpoints.snapshot import SYMLINK, FileEntry
from termdeck.core.dataclass import dataclass

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
NOT_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


@dataclass(frozen=True)
class ConfinedFolder:
    root: Path

    @contextmanager
    def folder(self, path: str) -> Iterator[int]:
        descriptor = os.open(self.root, _FOLDER)
        try:
            for name in filter(None, path.split("/")):
                outer, descriptor = descriptor, os.open(name, _FOLDER, dir_fd=descriptor)
                os.close(outer)
            yield descriptor
        finally:
            os.close(descriptor)

    @contextmanager
    def _beside(self, path: str) -> Iterator[tuple[int, str]]:
        folder, _, name = path.rpartition("/")
        try:
            with self.folder(folder) as descriptor:
                yield descriptor, name
        except OSError as error:
            error.filename = path
            raise

    def status(self, path: str) -> os.stat_result | None:
        try:
            with self._beside(path) as (folder, name):
                return os.lstat(name, dir_fd=folder)
        except OSError as error:
            if error.errno in NOT_THERE:
                return None
            raise

    def is_folder(self, path: str) -> bool:
        status = self.status(path)
        return status is not None and stat.S_ISDIR(status.st_mode)

    def entry(self, path: str) -> FileEntry | None:
        """The file or symlink at `path`, as a snapshot would hold it."""
        status = self.status(path)
        if status is None or stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, SYMLINK):
            return None
        with self._beside(path) as (folder, name):
            if stat.S_ISLNK(status.st_mode):
                return FileEntry(SYMLINK, blob_id(os.fsencode(os.readlink(name, dir_fd=folder))))
            with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW, dir_fd=folder), "rb") as file:
                return FileEntry(status.st_mode, blob_id(file.read()))

    def create(self, path: str, mode: int, content: bytes, owner: os.stat_result | None) -> None:
        with self._beside(path) as (folder, name):
            if mode == SYMLINK:
                return os.symlink(os.fsdecode(content), name, dir_fd=folder)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with open(os.open(name, flags, 0o600, dir_fd=folder), "wb") as file:
                file.write(content)
                file.flush()
                if owner and (os.geteuid() == 0 or owner.st_gid in os.getgroups()):
                    os.fchown(file.fileno(), -1 if os.geteuid() else owner.st_uid, owner.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
        return None

    def flush(self, path: str) -> None:
        with self._beside(path) as (folder, name):
            descriptor = os.open(name or ".", os.O_RDONLY | os.O_NOFOLLOW, dir_fd=folder)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def move(self, source: str, target: str) -> None:
        """Rename, refusing to replace anything."""
        if self.status(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), target)
        with self._beside(source) as (out_of, old), self._beside(target) as (into, new):
            os.rename(old, new, src_dir_fd=out_of, dst_dir_fd=into)

    def make_folder(self, path: str) -> None:
        with self._beside(path) as (folder, name):
            os.mkdir(name, 0o700, dir_fd=folder)

    def remove_folder(self, path: str) -> None:
        with self._beside(path) as (folder, name):
            os.rmdir(name, dir_fd=folder)

    def set_folder_mode(self, path: str, mode: int) -> None:
        with self.folder(path) as descriptor:
            if stat.S_IMODE(os.fstat(descriptor).st_mode) != mode:
                os.fchmod(descriptor, mode)
