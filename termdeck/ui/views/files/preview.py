"""A file or a folder beside a list. All but `file_previewed` is called in a thread."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from termdeck.core.text import plural
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import Line, clip, fit, layered
from termdeck.ui.views.files.source import Source
from termdeck.ui.widgets.loader import Reading
from termdeck.ui.widgets.preview import Previewed
from termdeck.workspace.files.contents import lines_of, read_start, stamp
from termdeck.workspace.files.listing import entries
from termdeck.workspace.files.names import shown

_LINES_ABOVE = 5


def file_previewed(
    root: Path, path: str, line: int = 0, pattern: re.Pattern[str] | None = None
) -> Previewed:
    """With a `line`, it starts just above that one, and marks it."""
    title = [("strong", shown(path)), ("muted", f":{line}" if line else "")]
    reading = Reading(partial(_lines, root, path, line, pattern), partial(stamp, root / path))
    return Previewed((path, line, pattern), title, reading=reading)


def _lines(
    root: Path, path: str, line: int, pattern: re.Pattern[str] | None, width: int
) -> Iterator[Line]:
    if (root / path).is_dir() and not (root / path).is_symlink():
        yield from _folder_lines(root, path)
        return
    text, left_out = read_start(root, path)
    source = Source(path, lines_of(text))
    count = len(source.lines)
    digits = len(str(count))
    if not text:
        yield [("muted", "This file is empty.")]
        return
    if left_out:
        yield [("muted", f"Only its start is shown; {left_out:,} more bytes follow.")]
    for index in range(max(0, min(line, count) - 1 - _LINES_ABOVE), count):
        for piece in source.uncoloured(range(index, index + 1)):
            source.colour(piece)
        row = [("accent" if index + 1 == line else "muted", f"{index + 1:>{digits}}  ")]
        code = clip(source.line(index), width - digits - 2)
        if index + 1 == line:
            row, code = layered(row, "selected"), layered(fit(code, width - digits - 2), "selected")
        yield [*row, *(marked(code, pattern) if pattern else code)]


def _folder_lines(root: Path, path: str) -> Iterator[Line]:
    found = entries(root, path)
    folders = sum(entry.is_folder for entry in found)
    yield [("muted", f"{plural(folders, 'folder')}, {plural(len(found) - folders, 'file')}")]
    for entry in found:
        name = shown(os.path.basename(entry.path))
        yield [("accent", f"{name}/") if entry.is_folder else ("text", name)]
