"""The files that an `@` in a prompt may name. These functions block."""

import os
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import visible
from termdeck.workspace.files.listing import all_files, entries

OUTSIDE = ("/", "~/", "./", "../")
"""A path that begins so is completed folder by folder, and may lead to ignored files."""


def can_be_typed(path: str) -> bool:
    return "\n" not in path and visible(path) == path


def files_to_mention(folder: str, query: str) -> list[str]:
    """Those that complete a `query` that is `OUTSIDE`. For any other, all in the workspace."""
    with suppress(TermdeckError, OSError):
        found = _in_folder(folder, query) if query.startswith(OUTSIDE) else all_files(Path(folder))
        return [*filter(can_be_typed, found)]
    return []


def _in_folder(folder: str, query: str) -> list[str]:
    above, _, start = query.rpartition("/")
    return [
        f"{above}/{one.path}{'/' if one.is_folder else ''}"
        for one in entries(Path(folder, os.path.expanduser(f"{above}/")), "")
        if one.path.lower().startswith(start.lower())
        if start or not one.path.startswith(".")
    ]
