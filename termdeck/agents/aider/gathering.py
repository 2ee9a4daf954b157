"""Keep the file of a running aider's conversation up to date. It blocks.

All aiders in a repository append to one history, and nothing there says who wrote what. While
several run, a record belongs to the one whose pane shows it.
"""

import os
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from termdeck.agents.aider.history import (
    HistoryNote,
    HistoryRecord,
    closing_note,
    histories_folder,
    records_in,
)
from termdeck.agents.aider.options import AiderOptions
from termdeck.core.paths import private_folder
from termdeck.core.secrets import masked

_STARTED = re.compile(rb"\n# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)\n")
_CLOCK_SECONDS = 2
_DRAWN_SECONDS = 0.7
"""aider logs a line just before it prints it, so a pane may not show a newer one yet."""
_SAMPLE_LETTERS = 40
_UNSHOWN = re.compile(r"(?m)^ *`{3}.*|\]\(.*?\)|<.*?>")
"""What rendering takes out of markdown: a fence's language, a link's target, a tag."""


def gather(pid: int, current: str | None, shown: str) -> str | None:
    """The id of its conversation. `shown` is the end of what its pane has shown."""
    with suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        options = _options_of(process)
        original, folder = options.history, private_folder(histories_folder())
        note = HistoryNote(folder=options.cwd, root=str(options.root))
        if original.parent == folder:
            if original.exists() and not closing_note(original):
                _append(original, replace(note, time=original.stat().st_mtime).line())
            return original.stem
        copy = folder / f"{current}.md"
        last = closing_note(copy) if current and copy.exists() else None
        if not (last and last.pid == pid):
            copy = folder / f"{uuid.uuid4()}.md"
            began = process.create_time()
            last = replace(note, time=began, pid=pid, copied=_start_of_run(original, began))
            _append(copy, last.line())
        with suppress(OSError):
            _copy_news(original, copy, last, shown)
        return copy.stem
    return None


def _options_of(process: psutil.Process) -> AiderOptions:
    return AiderOptions(process.cmdline(), process.cwd(), process.environ())


def _start_of_run(history: Path, began: float) -> int:
    """Where the aider that began then has put its heading, or else the end."""
    data = history.read_bytes() if history.is_file() else b""
    earliest, latest = (
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(moment)).encode()
        for moment in (began - _CLOCK_SECONDS, time.time())
    )
    starts = (one.start() for one in _STARTED.finditer(data) if earliest <= one[1] <= latest)
    return next(starts, len(data))


def _copy_news(original: Path, copy: Path, last: HistoryNote, shown: str) -> None:
    status = original.stat()
    if status.st_size == last.copied or not original.is_file():
        return
    offset = last.copied if status.st_size > last.copied else 0  # The user may have deleted it.
    with original.open("rb") as file:
        file.seek(offset)
        records = list(records_in(file.read(status.st_size - offset)))
    if not records:
        return
    shared = _has_other_writer(original, last.pid)
    read, before = records[-1].end, list(records_in(copy.read_bytes()))
    own_starts = 0 if any(one.kind != "note" for one in before) else 1
    if shared or last.shared or sum(one.kind == "start" for one in records) > own_starts:
        own = list(_shown_records(records, before, shown))
        if time.time() - status.st_mtime < _DRAWN_SECONDS:
            read, shared = (own[-1].end if own else 0), True
        records = own
    if read:
        text = masked("".join(one.source for one in records if one.kind != "note"))
        note = replace(last, time=status.st_mtime, copied=offset + read, shared=shared)
        _append(copy, text.encode() + note.line())


def _has_other_writer(history: Path, pid: int) -> bool:
    group = os.getpgid(pid)
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            names = map(os.path.basename, process.cmdline()[:3])
            is_other = "aider" in names and os.getpgid(process.pid) != group
            if is_other and _options_of(process).history == history:
                return True
    return False


def _shown_records(
    records: Sequence[HistoryRecord], before: Sequence[HistoryRecord], shown: str
) -> Iterator[HistoryRecord]:
    """Those that the pane shows in this order, after what was taken `before`."""
    # It repeats its mark on each row of a prompt.
    letters = _letters(re.sub(r"(?m)^[a-z -]*> ?", "", shown))
    place = _place_after([sample for one in before[-40:] if (sample := _sample(one))], letters)
    follows_own = False
    for record in records:
        sample = _sample(record)
        found = letters.find(sample, place) if sample else -1
        # Another aider's count of tokens may read the same, but each follows its reply at once.
        if record.text.startswith("Tokens: ") and record is not records[0] and not follows_own:
            found = -1
        if found >= 0:
            place = found + len(sample)
        follows_own = found >= 0 or (follows_own and not sample and record.kind != "start")
        if follows_own:
            yield record


def _place_after(samples: Sequence[str], letters: str) -> int:
    """The end of the last sample. It is sought after the others, since a turn may repeat it."""
    place = len(letters)
    for sample in reversed(samples[-3:]):
        if (found := letters.rfind(sample, 0, place)) >= 0:
            place = found
    place = 0 if place == len(letters) else place
    for sample in samples[-3:]:
        if (found := letters.find(sample, place)) >= 0:
            place = found + len(sample)
    return place


def _sample(record: HistoryRecord) -> str:
    """The last letters of a record as a pane shows them."""
    if record.kind in ("note", "start"):
        return ""
    text = _UNSHOWN.sub("", record.text) if record.kind == "reply" else record.text
    return _letters(text[-20 * _SAMPLE_LETTERS :])[-_SAMPLE_LETTERS:]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _append(path: Path, data: bytes) -> None:
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(data)
