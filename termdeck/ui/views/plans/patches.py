"""Show a patch that a run has kept, file by file."""

import asyncio
import os
import re
from functools import partial
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.ui.client import Client
from termdeck.ui.text.diff_parts import diff_counts
from termdeck.ui.views.diff import DiffView
from termdeck.ui.views.diff_file import DiffFile

_SIZE_LIMIT = 32 << 20
_FILE_START = re.compile(r"^(?=diff --git )", re.M)
_NAME = re.compile(r'^(?:\+\+\+ "?b/|(?:rename|copy) to "?)(.+?)"?\t?$', re.M)
_BINARY = re.compile(r"^GIT binary patch\n.*", re.M | re.S)


async def show_patch(client: Client, run: Run, title: str, path: Path, empty: str) -> None:
    files = await asyncio.to_thread(_read, path)
    await DiffView(client, Path(run.folder), title, files, empty=empty, author=run.id).open()


def _read(path: Path) -> list[DiffFile]:
    if not path.is_file():
        return []
    if path.stat().st_size > _SIZE_LIMIT:
        raise TermdeckError(f"this diff is over {_SIZE_LIMIT >> 20} MB; it is in {path}")
    return files_of(path.read_bytes().decode(errors="replace"))


def files_of(patch: str) -> list[DiffFile]:
    files = []
    for piece in filter(str.strip, _FILE_START.split(patch)):
        text = _BINARY.sub("Binary files differ\n", piece)
        head = text.partition("\n@@")[0]
        status = "created" if "\nnew file" in head else "modified"
        status = "deleted" if "\ndeleted file" in head else status
        status = "renamed" if "\nrename from " in head else status
        files.append(DiffFile(_name(head), partial(str, text), status, *diff_counts(text)))
    return files


def _name(head: str) -> str:
    if named := _NAME.search(head):
        name = named[1]
    else:  # The first line holds the same name twice, and a name may hold spaces.
        both = head.partition("\n")[0].removeprefix("diff --git ")
        name = both[len(both) // 2 + 1 :].removeprefix('"').removesuffix('"').removeprefix("b/")
    # git quotes any name that holds a backslash, with the escapes of C, which Python shares.
    return os.fsdecode(name.encode().decode("unicode_escape").encode("latin-1"))
