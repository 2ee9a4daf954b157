"""The folder in which the next agent finds the whole transcript. Every call blocks.

It lies in the workspace, which is all that an agent's sandbox or container is sure to show, and it
tells git to ignore it. Agents can write there, so no link is ever followed.
"""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord

TRANSCRIPT_FILE = "transcript.md"
BRIEF_FILE = "brief.md"

_MARKS = {
    # To git this is `*`. An agent that refuses to read ignored files does not know the syntax.
    ".gitignore": "[[:print:]]*\n",
    # Backups pass over such a folder, and it does not keep a worktree from being removed.
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}


def copy_folder(source: SessionRecord) -> Path:
    return Path(source.cwd, f".termdeck-handoff-{source.id}")


def write_copy(folder: Path, name: str, pieces: Iterable[str]) -> None:
    try:
        folder.mkdir(0o700, exist_ok=True)
        inside = os.open(folder, os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            for mark, content in _MARKS.items():
                _write(inside, mark, [content])
            _write(inside, name, pieces)
        finally:
            os.close(inside)
    except OSError as error:
        raise TermdeckError(f"cannot write {folder / name}: {error.strerror}") from error


def _write(folder: int, name: str, pieces: Iterable[str]) -> None:
    """By a rename, since the agent may be reading an earlier copy."""
    new = f"{name}.{secrets.token_hex(4)}"
    descriptor = os.open(new, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder)
    with open(descriptor, "w", encoding="utf-8", errors="replace") as file:
        file.writelines(pieces)
    os.rename(new, name, src_dir_fd=folder, dst_dir_fd=folder)


def remove_copy(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
