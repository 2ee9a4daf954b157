"""The database is packed, keeps under its cap, and gives space back."""

import random
import sqlite3
from contextlib import closing

import pytest

from termdeck.core.conversation import Entry, EntryKind
from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import OUTPUT
from termdeck.store import transcript_schema
from termdeck.store.database import open_database
from termdeck.store.transcript_words import indexed_text
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope, SessionOutput
from tests.agents.logs.homes import assistant, stored, user

CAP = 1 << 20


def size(paths):
    """With nobody else using it, the write-ahead log is emptied into the file."""
    with closing(sqlite3.connect(paths.transcript_database)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return paths.transcript_database.stat().st_size


def noise(seed, lines):
    numbers = random.Random(seed)
    return [f"{seed} line {n} id={numbers.getrandbits(128):x}" for n in range(lines)]


def printed(paths, transcripts, name, lines, cap=CAP):
    with closing(LogWriter(paths.session_folder(name), limit=16 << 20)) as log:
        log.append(OUTPUT, "".join(f"{line}\r\n" for line in lines).encode())
    transcripts.refresh([SessionOutput(name, name, "shell", "/code", total_cap=cap)])


def text_of(transcripts, name):
    return "\n".join(entry.text for entry in stored(transcripts, name)).split("\n")


def test_the_oldest_output_makes_room_and_conversations_stay(home, paths, transcripts):
    home.say("talk", user("the oldest of all", at=1000))
    transcripts.scan(Scope())
    for name in ("first", "second", "third", "fourth"):
        printed(paths, transcripts, name, noise(name, 5000))
        assert size(paths) <= CAP
    transcripts.scan(Scope((SessionOutput("first", "first", "shell", "/code"),)))
    assert transcripts.conversation("first") is None
    assert transcripts.search("first line") == []
    assert text_of(transcripts, "fourth") == noise("fourth", 5000)
    assert [hit.conversation.id for hit in transcripts.search("oldest")] == ["talk"]


def test_the_newest_output_stays_when_conversations_fill_the_cap(home, paths, transcripts):
    reply = "\n".join(noise("reply", 15000))
    home.say("talk", user("go"), assistant(reply))
    transcripts.scan(Scope())
    assert size(paths) > CAP
    lines = noise("build", 6000)
    printed(paths, transcripts, "build", lines)
    kept = text_of(transcripts, "build")
    assert 2000 < len(kept) < 3000
    assert kept == lines[-len(kept) :]
    assert stored(transcripts, "talk")[-1].text == reply


def test_a_lowered_cap_holds_after_the_daily_tidying(paths, transcripts):
    printed(paths, transcripts, "build", noise("build", 15000), cap=100 * CAP)
    assert size(paths) > CAP
    transcripts.tidy(CAP)
    assert size(paths) <= CAP


@pytest.fixture
def unpacked_text(paths):
    """A database in the format of 0.1.0, with one long reply."""
    text = "a_long(reply) that repeats itself\n" * 30000
    with closing(open_database(paths.transcript_database, transcript_schema.MIGRATIONS[:1])) as old:
        old.execute_sql("PRAGMA auto_vacuum = none")
        old.execute_sql("VACUUM")
        old.execute_sql(
            "INSERT INTO conversation (number, id, agent, plain, stop) VALUES (1, 'old', 'x', 0, 1)"
        )
        old.execute_sql(
            "INSERT INTO entry VALUES (1 << 32, 1, 0, 1, 'k', 'assistant', '', '', '', ?, '', '')",
            (text,),
        )
        transcript_schema.create_shard(old, 1)
        old.execute_sql(
            "INSERT INTO words_0 (rowid, text) VALUES (1 << 32, ?)",
            (indexed_text(Entry("k", EntryKind.ASSISTANT, text)),),
        )
    return text


def test_what_an_earlier_release_stored_is_packed_and_still_found(paths, unpacked_text):
    before = size(paths)
    with closing(Transcripts(paths)) as transcripts:
        transcripts.tidy(100 * CAP)
        assert size(paths) < before / 3
        assert stored(transcripts, "old")[0].text == unpacked_text
        assert [hit.conversation.id for hit in transcripts.search("a_long(reply)")] == ["old"]
        assert transcripts.search("a.long(reply)") == []


def test_forgetting_gives_the_space_back(paths, unpacked_text):
    with closing(Transcripts(paths)) as transcripts:
        transcripts.forget("old")
        empty = size(paths)
        assert empty < len(unpacked_text) / 10
        printed(paths, transcripts, "build", noise("build", 5000))
        assert size(paths) > 3 * empty
        transcripts.forget("build")
        assert sum(file.stat().st_size for file in paths.data.glob("transcripts.db*")) < 2 * empty
