"""Files that the user has pasted: how a drop is told from text, and where copies are kept."""

import os
import re
import secrets
import shlex
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import one_line

SIZE_LIMIT = 50 << 20
"""For the files of one paste or prompt together."""
COUNT_LIMIT = 20
KEPT_DAYS = 7

_KEPT_BYTES = 2 << 30
_LONGEST_DROP = 100_000
_PRIVATE = re.compile(r"/\.|^/+(private/)?(etc|proc|run(?!/media)|sys|usr|var/(lib|log))/")
_DROP = re.compile(r"""\s*["']?(/|file://)""")


def may_be_drop(text: str) -> bool:
    return len(text) <= _LONGEST_DROP and "\0" not in text and bool(_DROP.match(text))


def dropped_files(text: str) -> list[str]:
    """The files, if a paste is nothing but their full paths, as a drop is. It blocks."""
    if not may_be_drop(text):
        return []
    readings = [[line for line in map(str.strip, re.split("[\r\n]", text)) if line]]
    with suppress(ValueError):
        readings.append(shlex.split(text))
    for words in readings:
        with suppress(ValueError):
            paths = [_of_url(word) if word.startswith("file://") else word for word in words]
            if all(os.path.isabs(path) and os.path.isfile(path) for path in paths):
                return [*dict.fromkeys(paths)]
    return []


def may_be_private(file: str) -> bool:
    """Settings and keys. Whoever pastes such a path to an agent most likely means its machine's."""
    return bool(_PRIVATE.search(os.path.normpath(file)))


def _of_url(url: str) -> str:
    return unquote(urlsplit(url).path, errors="surrogateescape")


def checked_sizes(files: Sequence[str]) -> list[int]:
    """Raises unless all can be copied. It blocks."""
    if len(files) > COUNT_LIMIT:
        raise TermdeckError(f"at most {COUNT_LIMIT} files are copied at once; nothing was sent")
    sizes = []
    for file in files:
        try:
            status = os.stat(file)
        except OSError as error:
            raise TermdeckError(f"cannot read {one_line(file)}: {error.strerror}") from error
        if not stat.S_ISREG(status.st_mode):
            raise TermdeckError(f"{one_line(file)} is no plain file; nothing was sent")
        sizes.append(status.st_size)
    if sum(sizes) > SIZE_LIMIT:
        what = one_line(os.path.basename(files[0])) if len(files) == 1 else "what you gave"
        raise TermdeckError(
            f"{what} is over the limit of {SIZE_LIMIT >> 20} MB for a copy to another machine; "
            "nothing was sent"
        )
    return sizes


def new_place(paths: Paths, name: str) -> Path:
    """An empty private file whose name is like `name`, and needs no quoting. It blocks."""
    prune_pasted(paths)
    plain = re.sub(r"[^\w.-]+", "_", name)[-60:].lstrip(".-") or "file"
    file = private_folder(_folder(paths) / secrets.token_hex(6)) / plain
    file.touch(0o600, exist_ok=False)
    return file


def discard(file: Path) -> None:
    shutil.rmtree(file.parent, ignore_errors=True)


def prune_pasted(paths: Paths) -> None:
    """Delete those that are old, and the oldest while there is too much."""
    found = []
    for file in _folder(paths).glob("*/*"):
        with suppress(OSError):
            found.append((file.lstat(), file))
    room, cutoff = _KEPT_BYTES, time.time() - KEPT_DAYS * 86400
    for status, file in sorted(found, key=lambda one: -one[0].st_mtime):
        room -= status.st_size
        if status.st_mtime < cutoff or room < 0:
            discard(file)


def _folder(paths: Paths) -> Path:
    return paths.data / "pasted"
