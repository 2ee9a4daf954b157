"""Entries share compressed blocks, and each is still read, replaced and erased alone."""

import random
import sqlite3
from contextlib import closing

import pytest

from termdeck.core.conversation import Details, Entry, EntryKind, ToolCall, ToolStatus
from termdeck.store import transcript_blocks
from termdeck.store.transcript_backup import back_up_transcripts, transcript_backup
from termdeck.store.transcript_entries import DAMAGED, StoredEntries
from termdeck.store.transcript_schema import connection, entry_content, entry_id, rows
from termdeck.store.transcript_shards import entry_id_sql, id_in_shard, shard_of
from termdeck.store.transcript_writes import Addition, add
from termdeck.transcripts.sources import Scope
from tests.agents.logs.homes import assistant, stored, user
from tests.harness.fuzzing import seeded_cases
from tests.transcripts.files import on_disk


def put(transcripts, *entries):
    add(transcripts._database, Addition("c", "claude", entries, Details(), 1))


def reply(key, text):
    return Entry(key, EntryKind.ASSISTANT, text)


@seeded_cases(3)
def test_any_changes_leave_exactly_the_latest_texts(transcripts, monkeypatch, seed):
    monkeypatch.setattr(transcript_blocks, "BLOCK_BYTES", 600)
    chance, latest = random.Random(seed), {}

    def text():
        return f"w{chance.randrange(30)} ÿ数\0 " * chance.choice([0, 0, 1, 9, 80])

    def entry():
        key, kind = str(chance.randrange(40)), chance.choice(["user", "assistant", "tool"])
        if kind == "tool":
            call = ToolCall("Edit", text(), text(), text(), text(), ToolStatus.OK)
            return Entry(key, EntryKind.TOOL, tool=call)
        return Entry(key, EntryKind(kind), text())

    for _ in range(40):
        batch = [entry() for _ in range(chance.choice([1, 3, 30]))]
        put(transcripts, *batch)
        latest |= {one.key: entry_content(one) for one in batch}
        assert list(map(entry_content, stored(transcripts, "c"))) == list(latest.values())
        word = f"w{chance.randrange(30)} "
        holders = [at for at, content in enumerate(latest.values()) if word in "".join(content)]
        assert transcripts.search_within("c", word) == holders
    blocks = rows(transcripts._database, "SELECT texts FROM block")
    held = b"".join(transcript_blocks._unpacked(texts) for (texts,) in blocks).replace(b"\0", b"")
    assert [(len(held),)] == rows(transcripts._database, "SELECT sum(block_size) FROM entry")


@pytest.mark.parametrize("number", [1, 63, 64, 1000])
def test_a_shards_ids_keep_the_order_and_lead_back(transcripts, number):
    ids = [entry_id(number, position) for position in (0, 1, 127, 128, 5000, 2**32 - 1)]
    own = list(map(id_in_shard, ids))
    sql = f"SELECT {entry_id_sql(shard_of(number))} FROM (SELECT ? AS rowid)"
    assert [rows(transcripts._database, sql, (one,))[0][0] for one in own] == ids
    assert own == sorted(own)


def test_a_read_sees_one_moment_although_the_block_changes_meanwhile(transcripts, paths, mocker):
    put(transcripts, reply("a", "first"), reply("b", "second"))
    whole = StoredEntries._whole

    def after_a_write(entries, row):
        with closing(sqlite3.connect(paths.transcript_database)) as other, other:
            other.execute("DELETE FROM block")
        return whole(entries, row)

    mocker.patch.object(StoredEntries, "_whole", after_a_write)
    assert [entry.text for entry in transcripts.entries("c", 1, 2)] == ["second"]


@pytest.mark.parametrize("damage", ["substr(texts, 1, 20)", "CAST('x' || texts AS BLOB)", "x''"])
def test_a_damaged_block_says_so_and_harms_no_other(transcripts, paths, damage):
    put(transcripts, reply("a", "long " * 20_000), reply("b", "second"), reply("c", "third"))
    sql = f"UPDATE block SET texts = {damage} WHERE id = ?"
    connection(transcripts._database).execute(sql, (entry_id(1, 2),))
    put(transcripts, reply("c", "mended"), reply("d", "fourth"))
    texts = [entry.text for entry in stored(transcripts, "c")]
    assert texts == ["long " * 20_000, DAMAGED, "mended", "fourth"]
    assert [transcripts.search_within("c", word) for word in ("long", "third")] == [[0], []]
    transcripts.forget("c")
    assert rows(transcripts._database, "SELECT total(length(texts)) FROM block") == [(0,)]
    assert b"second" not in on_disk(paths)


def test_a_damaged_cursor_has_the_log_read_again(home, transcripts):
    home.say("c", user("first"))
    transcripts.scan(Scope())
    connection(transcripts._database).execute("UPDATE bookmark SET cursor = substr(cursor, 1, 9)")
    home.say("c", assistant("second"))
    transcripts.scan(Scope())
    assert [entry.text for entry in stored(transcripts, "c")] == ["first", "second"]


def test_new_text_in_a_forgotten_block_brings_no_old_text_along(transcripts, paths, mocker):
    put(transcripts, reply("a", "xylophonequartz " * 9))
    mocker.patch.object(StoredEntries, "remove", side_effect=KeyboardInterrupt)
    with pytest.raises(KeyboardInterrupt):
        transcripts.forget("c")
    mocker.stopall()
    put(transcripts, Entry("b", EntryKind.ASSISTANT, "said later", time=2e10))
    back_up_transcripts(paths.transcript_database)
    assert transcript_backup(paths.transcript_database).exists()
    transcripts.scan(Scope(homes=()))
    assert b"phonequartz" not in on_disk(paths) and b"said later" in on_disk(paths)
    assert [entry.text for entry in stored(transcripts, "c")] == ["said later"]
