"""Read aider's conversations, `aider/<id>.md` in termdeck's data folder."""

import glob
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, field, replace
from pathlib import Path

from termdeck.agents.aider.history import HistoryNote, histories_folder, records_in
from termdeck.agents.aider.options import AiderOptions
from termdeck.agents.aider.turns import DatedRecord, TurnReader
from termdeck.agents.logs import jsonl
from termdeck.agents.logs.base import BATCH_BYTES, Batch, ConversationState, Env, Log
from termdeck.agents.logs.moving import CONVERSATION, MovableLogs
from termdeck.core.conversation import Details, Entry, Usage
from termdeck.core.dataclass import dataclass
from termdeck.core.gauges import ContextUse

_ANCHOR_BYTES = 1024


@dataclass(frozen=True)
class _TurnStart:
    """The cursor. The last turn is read again each time, so that none of its text is kept here."""

    offset: int = 0
    anchor: str = ""
    time: float = 0
    root: str = ""
    context: int = 0
    details: Details = field(default_factory=Details)


class AiderLogs(MovableLogs):
    log_name = re.compile(rf"(?P<id>{CONVERSATION})\.md")
    gathers = True

    def logs(self, env: Env, prefix: str = "") -> list[Log]:
        paths = () if "/" in prefix else histories_folder().glob(f"{glob.escape(prefix)}*.md")
        return [log for path in paths if (log := jsonl.file_log(path.stem, path))]

    def locate(self, conversation: str, env: Env) -> Log | None:
        path = histories_folder() / f"{conversation}.md"
        return None if "/" in conversation else jsonl.file_log(conversation, path)

    def folder(self, cwd: str, env: Env) -> Path:
        return histories_folder()

    def has_own_place(self, arguments: Sequence[str], cwd: str, env: Env) -> bool:
        return AiderOptions(arguments, cwd, env).chooses_history

    def gather(self, pid: int, current: str | None, shown: str) -> str | None:
        from termdeck.agents.aider.gathering import gather

        return gather(pid, current, shown)

    def moved_line(self, line: bytes, old: str, new: str) -> bytes:
        if not line.startswith(b"# termdeck {"):
            return line
        note = HistoryNote.read(line.decode(errors="replace"))
        folder, root = (
            str(new / Path(one).relative_to(old)) if Path(one).is_relative_to(old) else one
            for one in (note.folder, note.root)
        )
        return HistoryNote(note.time, folder, root).line()

    def read(self, log: Log, cursor: str = "") -> Iterator[Batch]:
        data = log.path.read_bytes()
        start = _resumed(data, cursor)
        records, folder = _dated(data, start, log.path.stat().st_mtime)
        start = replace(start, details=replace(start.details, folder=folder))
        turn = TurnReader(start.details.model, ConversationState(context=ContextUse(start.context)))
        done: list[TurnReader] = []
        yielded = start.offset
        for dated in records:
            if (offset := dated.record.start) > start.offset and turn.begins_another(dated.record):
                turn.end_calls(dated.time)
                details, context = _after(start.details, turn), turn.state.context.tokens
                anchor = _anchor(data, offset)
                start = _TurnStart(offset, anchor, dated.earliest, dated.root, context, details)
                done.append(turn)
                turn = TurnReader(turn.model, turn.state)
                if offset - yielded > BATCH_BYTES:
                    yield _batch(done, details, start, offset)
                    done, yielded = [], offset
            turn.read(dated)
        yield _batch([*done, turn], _after(start.details, turn), start, len(data))


def _resumed(data: bytes, cursor: str) -> _TurnStart:
    if cursor:
        fields = json.loads(cursor)
        start = _TurnStart(**fields | {"details": Details.from_json(fields["details"])})
        if start.anchor == _anchor(data, start.offset):
            return start
    return _TurnStart()


def _anchor(data: bytes, offset: int) -> str:
    return jsonl.digest(data[max(0, offset - _ANCHOR_BYTES) : offset])


def _dated(data: bytes, start: _TurnStart, modified_at: float) -> tuple[list[DatedRecord], str]:
    """The records from `start` on, and the latest folder."""
    dated: list[DatedRecord] = []
    undated = []
    last = HistoryNote(start.time, start.details.folder, start.root)
    for record in records_in(data, start.offset):
        if record.kind != "note":
            undated.append(record)
        elif (note := HistoryNote.read(record.source)).time:
            dated += (DatedRecord(one, last.time, note.time, note.root) for one in undated)
            undated, last = [], note
    dated += (DatedRecord(one, last.time, modified_at, last.root) for one in undated)
    return dated, last.folder


def _after(details: Details, turn: TurnReader) -> Details:
    spent = sum((charge.usage for charge in turn.charges.values()), Usage())
    return replace(details, model=turn.model, usage=details.usage + spent)


def _batch(turns: Sequence[TurnReader], details: Details, start: _TurnStart, offset: int) -> Batch:
    entries: list[Entry] = [entry for turn in turns for entry in turn.entries.values()]
    return Batch(
        entries,
        details,
        json.dumps(asdict(start)),
        offset,
        state=turns[-1].state,
        call_ends={key: time for turn in turns for key, time in turn.call_ends.items()},
        charges={key: charge for turn in turns for key, charge in turn.charges.items()},
    )


LOGS = AiderLogs()
