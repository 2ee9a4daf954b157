"""Transcript databases as files: all that is in one, and one in an earlier format."""

import re
import sqlite3
import zlib
from contextlib import closing, suppress

from termdeck.core.zstandard import zstd
from termdeck.store.transcript_schema import MIGRATIONS, entry_content, entry_id
from termdeck.store.transcript_words import indexed_text

ZSTD_OR_ZLIB = re.compile(rb"\x28\xb5\x2f\xfd|\x78[\x01\x5e]")


def on_disk(paths):
    """The bytes of the database, its log and its backup, and all that unpacks from them."""
    # The logs come first, since closing a database may take its log away.
    files = sorted(paths.data.rglob("transcripts.db*"), reverse=True)
    return b"".join(map(unpacked_bytes, files))


def unpacked_bytes(file):
    raw = file.read_bytes()
    if file.name == "transcripts.db":  # A long value lies in pieces, on several pages.
        with closing(sqlite3.connect(file)) as database:
            for sql in ("SELECT texts FROM block", "SELECT CAST(cursor AS BLOB) FROM bookmark"):
                with suppress(sqlite3.OperationalError):
                    raw += b"".join(value for (value,) in database.execute(sql))
    unpacked = []
    for found in ZSTD_OR_ZLIB.finditer(raw):
        unpacker = zlib.decompressobj() if len(found[0]) == 2 else zstd.ZstdDecompressor()
        with suppress(zlib.error, zstd.ZstdError):
            unpacked.append(unpacker.decompress(raw[found.start() : found.start() + 200_000]))
    return raw + b"".join(unpacked)


def write_old(path, format, conversations, indexed=True):
    """`conversations` has the entries of each id. Those whose id starts with `sh` are output."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        if format == 3:
            database.execute("PRAGMA auto_vacuum = incremental")
        database.execute("PRAGMA journal_mode = wal")
        for migration in MIGRATIONS[:format]:
            database.executescript(";".join(migration))
        database.execute(f"PRAGMA user_version = {format}")
        for number, (id, entries) in enumerate(conversations.items(), 1):
            database.execute(
                """INSERT INTO conversation (number, id, agent, plain, stop, updated_at)
                VALUES (?1, ?2, 'claude', ?2 GLOB 'sh*', ?3, ?1)""",
                (number, id, len(entries)),
            )
            database.execute("INSERT INTO bookmark (conversation) VALUES (?)", (number,))
            for entry in entries:
                _write_entry(database, format, number, entry, indexed)
        if format == 3:
            database.execute("DELETE FROM due")
        database.commit()


def _write_entry(database, format, number, entry, indexed):
    key, kind, subagent, under, *said = entry_content(entry)
    if format == 3 and kind != "user":
        said[-3:] = (zlib.compress(s.encode(), 3) if len(s) >= 1024 else s for s in said[-3:])
    row = [entry_id(number, entry.position), number, entry.turn, entry.time, key, kind, *said]
    row += [subagent, under, entry.rewound] if format > 1 else []
    database.execute(f"INSERT INTO entry VALUES ({', '.join('?' * len(row))})", row)
    if indexed:
        table = f"words_{number // 64}"
        database.execute(
            f"""CREATE VIRTUAL TABLE IF NOT EXISTS {table}
            USING fts5(text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 0')"""
        )
        words = (row[0], indexed_text(entry))
        database.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", words)
