"""Read a log that its agent has compressed with Zstandard."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from termdeck.core.zstandard import zstd

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Decompressed(io.RawIOBase):
    """It ends where the file is damaged, so that all before that is read. It only goes forward."""

    def __init__(self, path: Path) -> None:
        self._file = zstd.ZstdFile(path)
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        try:
            data = self._file.read1(len(view))
        except (zstd.ZstdError, EOFError):
            return 0
        view[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + self._position if whence == io.SEEK_CUR else offset
        while self._position < target and self.read(min(target - self._position, 1 << 20)):
            pass
        return self._position

    def close(self) -> None:
        if hasattr(self, "_file"):  # Python also closes one that could not be opened.
            self._file.close()
        super().close()
