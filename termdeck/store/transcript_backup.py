"""The one backup of the transcript database: its conversations, and the list of what is forgotten.

An agent may delete or cut its log at any time, so every conversation is in it. It has the same
tables, but no index and no program's output. It is brought up to date one conversation at a time,
and nothing leaves it but by being forgotten, so an emptied database cannot empty it.
"""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.store.backups import check_fit_to_back_up, damage_in, set_aside
from termdeck.store.database import Database, StoreError, explained, writing
from termdeck.store.transcript_entries import StoredEntries
from termdeck.store.transcript_schema import (
    connection,
    entry_id,
    is_due,
    mark_done,
    open_transcripts,
    position_of,
    rows,
)
from termdeck.store.transcript_shards import merge_shards
from termdeck.store.transcript_space import give_back_space, shrink
from termdeck.store.transcript_upgrading import upgrade_entries


def transcript_backup(database: Path) -> Path:
    return database.with_name("backups") / database.name


def back_up_transcripts(path: Path) -> None:
    check_fit_to_back_up(path)
    with closing(open_transcripts(path)) as database:
        _drop_if_damaged(database)
        _update(database, _versions(database))
    with closing(open_transcripts(transcript_backup(path))) as copy:
        upgrade_entries(copy, indexed=False)


def back_up_forgetting(database: Database, conversations: Collection[str]) -> bool:
    """Erase them from the backup too. False if a reader keeps their text in its files."""
    versions = {id: version for id, version in _versions(database).items() if id in conversations}
    try:
        return not versions or _update(database, versions)
    except StoreError:
        if not _drop_if_damaged(database):
            raise
        return _update(database, _versions(database))


def restore_missing(database: Database, only: Collection[str] | None = None) -> list[str]:
    """Add what the backup has and the database lacks, the latest first. Returns their ids."""
    backup, restored = transcript_backup(Path(database.database)), []
    if backup.exists():
        try:
            with closing(open_transcripts(backup)) as copy:
                for id in _versions(copy):
                    if (only is None or id in only) and _restore(copy, database, id):
                        restored.append(id)
        except StoreError as error:
            if not (problem := damage_in(backup)):
                raise
            aside = set_aside(backup, "damaged")
            raise TermdeckError(
                f"the backup of the transcripts is damaged ({problem}), and is kept as {aside}; "
                "the rest is read from the agents' logs, with what you had forgotten"
            ) from error
    if restored:
        merge_shards(database)
        shrink(database)
    if only is None:
        mark_done(database, "restoring")
    return restored


def _versions(database: Database) -> dict[str, object]:
    """For each transcript that belongs in the backup, a value that changes when its copy must."""
    sql = """SELECT id, forgotten_at, iif(plain, 0, revision)
        FROM conversation LEFT JOIN bookmark ON conversation = number
        WHERE NOT plain OR forgotten_at IS NOT NULL
        ORDER BY forgotten_at IS NULL, updated_at DESC"""
    return {id: version for id, *version in rows(database, sql)}


def _update(database: Database, versions: dict[str, object]) -> bool:
    with closing(open_transcripts(transcript_backup(Path(database.database)))) as copy:
        copied = _versions(copy)
        for id, version in versions.items():
            if copied.get(id) != version:
                # The lock comes before the reading, or this could undo a forgetting in between.
                with writing(copy):
                    _copy(database, copy, id, indexed=False)
        return give_back_space(copy)


def _drop_if_damaged(database: Database) -> bool:
    backup = transcript_backup(Path(database.database))
    if not damage_in(backup):
        return False
    aside = set_aside(backup, "damaged")
    if not is_due(database, "restoring"):  # Otherwise it may hold the only copy of something.
        for file in aside.parent.glob(f"{aside.name}*"):
            file.unlink()
    return True


def _restore(copy: Database, database: Database, id: str) -> bool:
    with writing(database):
        if rows(database, "SELECT 1 FROM conversation WHERE id = ?", (id,)):
            return False
        _copy(copy, database, id, indexed=True)
    return True


def _copy(source: Database, target: Database, id: str, indexed: bool) -> None:
    """Replace one conversation in `target`, which is in a transaction."""
    read, write = connection(source), connection(target)
    with explained(target), source.atomic():
        found = read.execute("SELECT * FROM conversation WHERE id = ?", (id,))
        fields = dict(
            zip((column[0] for column in found.description), found.fetchone(), strict=True)
        )
        old_number = fields.pop("number")
        fields["needs_scrub"] = 0
        if fields["plain"]:
            fields |= {"start": fields["stop"], "characters": 0}
        names, marks = ", ".join(fields), ", ".join(f":{name}" for name in fields)
        write.execute(
            f"""INSERT INTO conversation ({names}) VALUES ({marks})
            ON CONFLICT (id) DO UPDATE SET ({names}) = ({marks})""",
            fields,
        )
        [(number,)] = write.execute("SELECT number FROM conversation WHERE id = ?", (id,))
        bookmark = """SELECT ?, revision, stamp, read_to, iif(?, '', cursor) FROM bookmark
            WHERE conversation = ?"""
        write.executemany(
            "INSERT OR REPLACE INTO bookmark VALUES (?, ?, ?, ?, ?)",
            read.execute(bookmark, (number, fields["plain"], old_number)),
        )
        ids = (entry_id(number, 0), entry_id(number + 1, 0))
        for table in ("entry", "block"):
            write.execute(f"DELETE FROM {table} WHERE id >= ? AND id < ?", ids)
        ids = (entry_id(old_number, fields["start"]), entry_id(old_number, fields["stop"]))
        # Entry by entry, since a block may still hold forgotten text that awaits its scrub.
        old = StoredEntries(source, old_number)
        with StoredEntries(target, number, indexed) as new:
            for row in old.select("WHERE id >= ? AND id < ? ORDER BY id", ids):
                new.insert((entry_id(number, position_of(row[0])), *row[1:]))
