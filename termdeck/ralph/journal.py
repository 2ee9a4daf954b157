"""A conversation's log: one JSON record a line, only ever added to.

A place in it is a number of records. A `rollback` record hides those after the place it names.
"""

import fcntl
import json
import operator
import os
import time
from pathlib import Path

from termdeck.agents.logs.fields import Json
from termdeck.agents.ralph.logs import FOLDER
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder


class DamagedJournal(TermdeckError):
    def __init__(self, path: Path, line: int) -> None:
        super().__init__(
            f"the conversation in {path} is damaged at line {line}; "
            "start a new one with --new-session"
        )


def journal_folder(paths: Paths) -> Path:
    return paths.data / FOLDER


class ConversationJournal:
    def __init__(self, paths: Paths, id: str) -> None:
        self.id = id
        self.path = journal_folder(paths) / f"{id}.jsonl"
        self.records: list[Json] = []
        self._read = (0, 0)
        """How many records, and how many bytes, have been read."""

    def refresh(self) -> None:
        """Read what is new. A last line without its end is from a kill, or still being written."""
        known, offset = self._read
        try:
            with self.path.open("rb") as file:
                file.seek(offset)
                lines = file.read().split(b"\n")[:-1]
        except FileNotFoundError:
            return
        for line in lines:
            record = self._parsed(line, known)
            # Assigned and not appended, so that a Ctrl+C in this loop cannot repeat a record.
            self.records[known:] = [record]
            known, offset = known + 1, offset + len(line) + 1
            self._read = known, offset

    def append(self, type: str, **fields: object) -> None:
        self.extend([{"type": type, "time": time.time(), **fields}])

    def extend(self, records: list[Json]) -> None:
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        try:
            private_folder(self.path.parent)
            with open(os.open(self.path, os.O_WRONLY | os.O_CREAT, 0o600), "ab") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                self.refresh()
                _, offset = self._read
                if file.seek(0, os.SEEK_END) < offset:
                    raise DamagedJournal(self.path, len(self.records))
                file.truncate(offset)
                file.seek(offset)
                file.write(text.encode(errors="replace"))
        except OSError as error:
            raise TermdeckError(f"cannot save to {self.path}: {error.strerror}") from error
        self.refresh()

    def live_records(self) -> list[Json]:
        """The records that no rollback hides."""
        kept, place = [], len(self.records)
        while place:
            record = self.records[place - 1]
            if record["type"] == "rollback":
                place = record["to"]
            else:
                kept.append(record)
                place -= 1
        return kept[::-1]

    def _parsed(self, line: bytes, known: int) -> Json:
        try:
            record: Json = json.loads(line)
            kind = record["type"]
            begins = known > 0 or (kind == "start" and isinstance(record["workspace"], str))
            if begins and (kind != "rollback" or operator.index(record["to"]) in range(known + 1)):
                return record
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        raise DamagedJournal(self.path, known + 1)
