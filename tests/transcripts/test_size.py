"""The database is packed, keeps under its cap, and gives space back."""

import random
import sqlite3
from contextlib import closing

from termdeck.keeper.log_writer import LogWriter
from termdeck.keeper.protocol import OUTPUT
from termdeck.store.transcript_schema import rows
from termdeck.transcripts.sources import Scope, SessionOutput
from tests.agents.logs.homes import assistant, call, result, stored, user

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


def test_short_texts_that_repeat_each_other_are_packed_together(home, paths, transcripts):
    passage = "\n".join(noise("passage", 15))
    home.say("talk", *(assistant(f"{number} {passage}") for number in range(500)))
    transcripts.scan(Scope())
    [(packed,)] = rows(transcripts._database, "SELECT total(length(texts)) FROM block")
    assert packed < 500 * len(passage) / 20


def test_turn_after_turn_takes_no_more_room_than_one_reading(home, paths, transcripts):
    def stored_sizes():
        sql = """SELECT count(*), total(length(texts)), (SELECT count(DISTINCT segid)
            FROM terms_0_idx) FROM block"""
        return rows(transcripts._database, sql)[0]

    for number in range(60):
        home.say("talk", call(f"t{number}", command="make"))
        transcripts.scan(Scope())
        home.say("talk", result(f"t{number}", "\n".join(noise(number, 50))))
        transcripts.scan(Scope())
    blocks, packed, pieces = stored_sizes()
    assert blocks == 3 and packed < 80_000 and pieces <= 9
    transcripts.tidy(100 * CAP)
    assert stored_sizes() == (blocks, packed, 1)


def test_forgetting_gives_the_space_back(paths, transcripts):
    printed(paths, transcripts, "first", ["a line"])
    empty = size(paths)
    printed(paths, transcripts, "build", noise("build", 5000))
    assert size(paths) > 3 * empty
    transcripts.forget("build")
    assert sum(file.stat().st_size for file in paths.data.glob("transcripts.db*")) < 2 * empty
