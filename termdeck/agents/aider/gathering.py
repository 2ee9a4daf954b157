"""Keep the file of a running aider's conversation up to date. It blocks.

All aiders in a repository append to one history, and nothing there says who wrote what. While
several run, `authors` tells that from the pane, and what it cannot tell is set aside.
"""

import os
import re
import threading
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import psutil

from termdeck.agents.aider.authors import HistoryPart, own_part
from termdeck.agents.aider.history import (
    DOUBT,
    HistoryNote,
    HistoryRecord,
    closing_note,
    histories_folder,
    records_in,
)
from termdeck.agents.aider.options import AiderOptions
from termdeck.agents.logs.base import CLOCK_SLACK
from termdeck.core.paths import private_folder
from termdeck.core.secrets import masked

_STARTED = re.compile(rb"\n# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\n")
_ASIDE = threading.Lock()


def gather(pid: int, current: str | None, shown: str) -> str | None:
    """The id of its conversation. `shown` is the end of what its pane has shown.

    It is called once more when the process has ended, for its last words.
    """
    options = None
    with suppress(psutil.Error, OSError):
        options = _options_of(psutil.Process(pid))
    with suppress(psutil.Error, OSError):
        folder = private_folder(histories_folder())
        if options and (own := options.history).parent == folder:
            if own.exists() and not closing_note(own):
                _append(own, _note(options, own.stat().st_mtime).line())
            return own.stem
        copy = folder / f"{current}.md"
        last = closing_note(copy) if current and copy.exists() else None
        if not (last and last.pid == pid):
            if options is None:
                return None
            copy, last = folder / f"{uuid.uuid4()}.md", _first_note(pid, options)
            _append(copy, last.line())
        with suppress(OSError):
            _copy_news(copy, last, shown, asks=options is None or options.asks)
        return copy.stem
    return None


def _note(options: AiderOptions, time: float) -> HistoryNote:
    return HistoryNote(time, options.cwd, str(options.root))


def _first_note(pid: int, options: AiderOptions) -> HistoryNote:
    began, original = psutil.Process(pid).create_time(), options.history.resolve()
    note = replace(_note(options, began), pid=pid, original=str(original))
    return replace(note, shared=_has_other_writer(note), copied=_start_of_run(original, began))


def _options_of(process: psutil.Process) -> AiderOptions:
    return AiderOptions(process.cmdline(), process.cwd(), process.environ())


def _start_of_run(history: Path, began: float) -> int:
    """Where the aider that began then has put its heading, or else the end."""
    data = history.read_bytes() if history.is_file() else b""
    earliest, latest = (
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment)).encode()
        for moment in (began - CLOCK_SLACK, time.time())
    )
    starts = (one.start() for one in _STARTED.finditer(data) if earliest <= one[1] <= latest)
    return next(starts, len(data))


def _copy_news(copy: Path, last: HistoryNote, shown: str, asks: bool) -> None:
    original = Path(last.original)
    if original.stat().st_size == last.copied or not original.is_file():
        return
    # This comes before the reading, so that one that ends meanwhile has no more to write.
    has_company, status = _has_other_writer(last), original.stat()
    offset = last.copied if status.st_size >= last.copied else 0  # The user may have deleted it.
    with original.open("rb") as file:
        file.seek(offset)
        data = file.read(status.st_size - offset)
    earlier = list(records_in(copy.read_bytes()))
    own_starts = 0 if any(one.kind != "note" for one in earlier) else 1
    is_mixed = has_company or last.shared or len(_STARTED.findall(data)) > own_starts
    if not (news := list(records_in(data, shared=is_mixed))):
        return
    if is_mixed:
        found = own_part(news, earlier, shown, asks)
    else:
        found = HistoryPart(news, settled=news[-1].end)
    shared = has_company or found.settled < news[-1].end
    note = replace(last, time=status.st_mtime, copied=offset + found.settled, shared=shared)
    if found.settled or shared != last.shared:
        text = masked("".join(one.source for one in found.own if one.kind != "note"))
        if notice := _set_aside(found.doubtful, note, offset):
            text += note.line().decode() + notice  # Only a note is sure to end a reply.
        _append(copy, text.encode() + note.line())


def _set_aside(doubtful: Sequence[HistoryRecord], note: HistoryNote, offset: int) -> str:
    """Keep them in a conversation of their own, and return the notice that tells of it.

    Each is kept once, however many aiders doubt it. Counts of tokens would be charged twice.
    """
    records = [one for one in doubtful if one.kind not in ("note", "start") and one.text]
    if not (records := [one for one in records if not one.text.startswith("Tokens: ")]):
        return ""
    aside = histories_folder() / f"{uuid.uuid5(uuid.NAMESPACE_URL, note.original)}.md"
    with _ASIDE:
        kept = list(records_in(aside.read_bytes())) if aside.exists() else []
        known = {(one.source, HistoryNote.read(end.source).copied) for one, end in pairwise(kept)}
        for record in records:
            source, end = masked(record.source), offset + record.end
            if (source, end) not in known:
                after = HistoryNote(note.time, note.folder, note.root, copied=end)
                _append(aside, source.encode() + after.line())
    count = "a message" if len(records) == 1 else f"{len(records)} messages"
    return f"> {DOUBT}{count} of this turn; see `termdeck transcript show {aside.stem}`  \n"


def _has_other_writer(own: HistoryNote) -> bool:
    group = None
    with suppress(OSError):
        group = os.getpgid(own.pid)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            names = map(os.path.basename, process.cmdline()[:3])
            is_other = "aider" in names and os.getpgid(process.pid) != group
            if is_other and str(_options_of(process).history.resolve()) == own.original:
                return True
    return False


def _append(path: Path, data: bytes) -> None:
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
