"""The records of checkpoints and turns. The files themselves are in git's object store."""

import json
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import peewee

from termdeck.core.checkpoint import (
    Checkpoint,
    CheckpointedTurn,
    CheckpointKind,
    Position,
    Skip,
    Trail,
)
from termdeck.core.dataclass import dataclass
from termdeck.store.database import Database, explained, writing
from termdeck.store.rows import put_row, rows_where


class _Workspace(peewee.Model):
    root = peewee.BlobField(primary_key=True)
    last_number = peewee.IntegerField()
    seen = peewee.TextField()
    skip_reason = peewee.TextField()
    skip_at = peewee.FloatField()
    skip_limits = peewee.TextField()

    class Meta:
        table_name = "checkpoint_workspace"


class _SessionRow(peewee.Model):
    root = peewee.BlobField()
    session = peewee.TextField()
    snapshot = peewee.TextField()
    label = peewee.TextField()
    shared = peewee.BooleanField()
    conversation = peewee.TextField(null=True)
    place = peewee.TextField(null=True)

    class Meta:
        primary_key = False


class _Checkpoint(_SessionRow):
    number = peewee.IntegerField()
    kind = peewee.TextField()
    created_at = peewee.FloatField()
    name = peewee.TextField()
    base = peewee.IntegerField(null=True)
    files = peewee.IntegerField()
    added = peewee.IntegerField()
    removed = peewee.IntegerField()
    paths = peewee.BlobField()
    credits = peewee.TextField(null=True)

    class Meta:
        table_name = "checkpoint"
        primary_key = peewee.CompositeKey("root", "number")


class _TurnRow(_SessionRow):
    snapshot_at = peewee.FloatField()
    started_at = peewee.FloatField(null=True)
    pid = peewee.IntegerField(null=True)
    trail = peewee.TextField(null=True)

    class Meta:
        table_name = "checkpoint_turn"
        primary_key = peewee.CompositeKey("root", "session")


_LISTED = tuple(
    name for name in _Checkpoint._meta.fields if name not in ("root", "paths", "credits")
)


def _to_columns(record: Checkpoint | CheckpointedTurn) -> dict[str, Any]:
    columns = dict(vars(record))
    position = columns.pop("position")
    return columns | (vars(position) if position else {"conversation": None, "place": None})


def _from_columns(row: dict[str, Any]) -> dict[str, Any]:
    conversation, place = row.pop("conversation"), row.pop("place")
    return row | {"position": None if conversation is None else Position(conversation, place)}


def _path(root: bytes) -> Path:
    return Path(os.fsdecode(bytes(root)))


def workspace_roots(database: Database) -> list[Path]:
    """Every workspace that has, or has had, checkpoints."""
    return [_path(row["root"]) for row in rows_where(database, _Workspace, {})]


def stored_turns(database: Database, root: Path | None = None) -> list[CheckpointedTurn]:
    """The open and the prepared turns of one workspace, or of all."""
    where = {} if root is None else {"root": os.fsencode(root)}
    return [_turn(row) for row in rows_where(database, _TurnRow, where, "started_at")]


def _turn(row: dict[str, Any]) -> CheckpointedTurn:
    trail = row["trail"] and Trail.from_json(json.loads(row["trail"]))
    return CheckpointedTurn(**_from_columns(row | {"root": _path(row["root"]), "trail": trail}))


def erase_labels(
    database: Database,
    *,
    conversation: str = "",
    session: str = "",
    since: float = 0,
    until: float = math.inf,
) -> None:
    """Blank the prompts of a conversation's turns, and those of a session's between two times.

    Only ralph's checkpoints name their conversation. This works on a backup of any age too.
    """
    with writing(database):
        if not database.table_exists("checkpoint"):
            return
        pair = _Checkpoint.alias()
        starts = pair.select(pair.base).where(
            pair.root == _Checkpoint.root,
            pair.kind == CheckpointKind.AFTER_TURN,
            pair.created_at >= since,
        )
        # A turn's first checkpoint is dated before its prompt, and its second after its last word.
        start = pair.select(pair.created_at).where(
            pair.root == _Checkpoint.root,
            pair.number == _Checkpoint.base,
            _Checkpoint.kind == CheckpointKind.AFTER_TURN,
        )
        began = peewee.fn.coalesce(start, _Checkpoint.created_at)
        reaches = (_Checkpoint.created_at >= since) | _Checkpoint.number.in_(starts)
        in_session = (_Checkpoint.session == session) & bool(session) & reaches & (began <= until)
        _Checkpoint.update(label="").where(
            _Checkpoint.kind != CheckpointKind.BEFORE_REVERT,
            (_Checkpoint.conversation == conversation) | in_session,
        ).execute(database)
        is_open = (_TurnRow.session == session) & bool(session) & (_TurnRow.snapshot_at <= until)
        _TurnRow.update(label="").where((_TurnRow.conversation == conversation) | is_open).execute(
            database
        )


@dataclass(frozen=True)
class CheckpointRecords:
    """One workspace's rows."""

    database: Database
    root: Path

    @property
    def _key(self) -> bytes:
        return os.fsencode(self.root)

    def transaction(self) -> AbstractContextManager[None]:
        return writing(self.database)

    def flush(self) -> None:
        """Put what has been written on disk, where a power cut cannot take it back."""
        with explained(self.database):
            self.database.pragma("wal_checkpoint", "FULL")

    def add(
        self, checkpoint: Checkpoint, paths: Iterable[str] = (), credits: str | None = None
    ) -> Checkpoint:
        """Store it under the next number, with the paths that its turn or revert changed."""
        with self.transaction():
            self._update_workspace(last_number=_Workspace.last_number + 1)
            checkpoint = replace(checkpoint, number=self._workspace()["last_number"])
            _Checkpoint.insert(
                root=self._key,
                paths=os.fsencode("\0".join(paths)),
                credits=credits,
                **_to_columns(checkpoint),
            ).execute(self.database)
        return checkpoint

    def checkpoints(self, limit: int | None = None, **equal: str | int) -> list[Checkpoint]:
        """Newest first, of those whose columns have the values in `equal`."""
        rows = rows_where(self.database, _Checkpoint, self._own(equal), "-number", _LISTED, limit)
        return [
            Checkpoint(**_from_columns(row | {"kind": CheckpointKind(row["kind"])})) for row in rows
        ]

    def changed_paths(self, number: int) -> list[str]:
        return next((paths for _, paths in self.paths_by_number(number=number)), [])

    def paths_by_number(self, **equal: str | int) -> Iterator[tuple[int, list[str]]]:
        for row in rows_where(
            self.database, _Checkpoint, self._own(equal), only=("number", "paths")
        ):
            paths = os.fsdecode(bytes(row["paths"]))
            yield row["number"], paths.split("\0") if paths else []

    def credits(self, **equal: str | int) -> list[str]:
        """The stored credits of the matching turns, as JSON for `checkpoints.credits` to read."""
        rows = rows_where(self.database, _Checkpoint, self._own(equal), only=("credits",))
        return [row["credits"] for row in rows if row["credits"] is not None]

    def relabel(self, numbers: Collection[int], label: str) -> None:
        with self.transaction():
            _Checkpoint.update(label=label).where(
                _Checkpoint.root == self._key, _Checkpoint.number.in_(list(numbers))
            ).execute(self.database)

    def delete(self, numbers: Collection[int]) -> None:
        with self.transaction():
            for number in numbers:
                _Checkpoint.delete().where(
                    _Checkpoint.root == self._key, _Checkpoint.number == number
                ).execute(self.database)

    def turns(self) -> list[CheckpointedTurn]:
        return stored_turns(self.database, self.root)

    def turn(self, session: str) -> CheckpointedTurn:
        """The session's turn, or a blank one if none is stored."""
        rows = rows_where(self.database, _TurnRow, {"root": self._key, "session": session})
        return _turn(rows[0]) if rows else CheckpointedTurn(self.root, session)

    def save_turn(self, turn: CheckpointedTurn) -> None:
        trail = turn.trail and json.dumps(turn.trail, default=vars)
        put_row(self.database, _TurnRow, _to_columns(turn) | {"root": self._key, "trail": trail})

    def delete_turn(self, session: str) -> None:
        with self.transaction():
            query = _TurnRow.delete().where(_TurnRow.root == self._key, _TurnRow.session == session)
            query.execute(self.database)

    def standing(self) -> tuple[int, str]:
        """A value that changes when a checkpoint is added, and when skipping begins or ends."""
        row = self._workspace()
        return row.get("last_number", 0), row.get("skip_reason", "")

    def seen(self) -> str:
        """The snapshot that the user last looked at, or ""."""
        return str(self._workspace().get("seen", ""))

    def set_seen(self, snapshot: str) -> None:
        self._update_workspace(seen=snapshot)

    def skip(self) -> Skip | None:
        row = self._workspace()
        if not row.get("skip_reason"):
            return None
        return Skip(row["skip_reason"], row["skip_at"], row["skip_limits"])

    def set_skip(self, skip: Skip | None) -> None:
        skip = skip or Skip("", 0, "")
        self._update_workspace(skip_reason=skip.reason, skip_at=skip.at, skip_limits=skip.limits)

    def register(self) -> None:
        """Make the workspace one of `workspace_roots`."""
        if not self._workspace():
            with self.transaction():
                _Workspace.insert(root=self._key).on_conflict_ignore().execute(self.database)

    def _own(self, equal: Mapping[str, str | int]) -> dict[str, object]:
        return {"root": self._key, **equal}

    def _workspace(self) -> dict[str, Any]:
        rows = rows_where(self.database, _Workspace, {"root": self._key})
        return rows[0] if rows else {}

    def _update_workspace(self, **values: Any) -> None:
        with self.transaction():
            self.register()
            _Workspace.update(**values).where(_Workspace.root == self._key).execute(self.database)
