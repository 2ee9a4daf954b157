"""A database in format 1, 2 or 3, with no logs behind it, is whole at every step of its upgrade."""

import itertools
import random
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from termdeck.core.conversation import Details, Entry, EntryKind, ToolCall, ToolStatus
from termdeck.store.backups import damage_in
from termdeck.store.transcript_backup import back_up_transcripts, transcript_backup
from termdeck.store.transcript_schema import is_due, rows
from termdeck.store.transcript_shards import shard_tables
from termdeck.store.transcript_writes import Addition, add
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope
from tests.transcripts.files import on_disk, write_old

NO_CAP = 1 << 40
SECRET = "xylophonequartz"
QUERIES = ("fix", '"the pool"', "pool.release(", "数据", "error", 'say("hi")', "=>", "q", "c7 ")
KILLED_AFTER = """
import itertools, os, signal, sys
from termdeck.core.paths import Paths
from termdeck.store.transcript_schema import connection
from termdeck.transcripts.index import Transcripts

transcripts, steps = Transcripts(Paths()), itertools.count(int(sys.argv[1]), -1)
step = lambda: None if next(steps) else os.kill(os.getpid(), signal.SIGKILL)
connection(transcripts._database).set_progress_handler(step, 20)
transcripts.tidy(1 << 40)
"""


def conversation(id, format, turns):
    chance, entries = random.Random(id), []
    for turn in range(1, turns + 1):
        code = "\n".join(f"pool.release({chance.randrange(99)}) => ValueError" for _ in range(150))
        call = ToolCall("Edit", "a.py", '{"new": "say(\\"hi\\")"}', code, f"+{code}", ToolStatus.OK)
        said = [
            Entry(f"u{turn}", EntryKind.USER, f"{id} fix the pool " * chance.choice([1, 90])),
            Entry(f"t{turn}", EntryKind.TOOL, tool=call),
            Entry(
                f"a{turn}",
                EntryKind.ASSISTANT,
                f"修复数据库 🚀 {SECRET if id == 'c2' else 'quite'}",
            ),
        ]
        if format > 1:
            said[2] = replace(said[2], subagent="Explore", under=f"t{turn}", rewound=turn == 2)
        entries += (replace(entry, turn=turn, time=turn) for entry in said)
    return [replace(entry, position=position) for position, entry in enumerate(entries)]


@pytest.fixture(params=[1, 2, 3])
def format(request):
    return request.param


@pytest.fixture
def old(paths, format):
    """Two shards of conversations, the first of them long, and a shell's output."""
    said = {f"c{n}": conversation(f"c{n}", format, 2 if n > 1 else 120) for n in range(1, 70)}
    said["shell"] = [Entry("0", EntryKind.OUTPUT, "make: error 2", 1)]
    write_old(paths.transcript_database, format, said)
    return said


def everything(transcripts):
    return {one.id: transcripts.entries(one.id, 0, 999) for one in transcripts.conversations()}


def found(transcripts):
    searches = (transcripts.search(typed, limit=999, per_conversation=999) for typed in QUERIES)
    return [[(hit.conversation.id, hit.position, hit.snippet) for hit in one] for one in searches]


def test_all_is_kept_and_found_and_the_file_shrinks(paths, format, old):
    before = paths.transcript_database.stat().st_size
    with closing(Transcripts(paths)) as transcripts:
        assert everything(transcripts) == old
        hits, turns = found(transcripts), transcripts.turns("c1")
        assert list(map(len, hits)) == [256, 256, 256, 256, 257, 256, 256, 256, 2]
        transcripts.tidy(NO_CAP)
        assert everything(transcripts) == old
        assert (found(transcripts), transcripts.turns("c1")) == (hits, turns)
        assert shard_tables(transcripts._database) == {"terms_0", "terms_1"}
        after = sum(file.stat().st_size for file in paths.data.glob("transcripts.db*"))
    assert after < before * (0.9 if format == 3 else 0.3)


@pytest.mark.slow
def test_a_kill_at_any_point_loses_nothing(paths, old):
    with closing(Transcripts(paths)) as transcripts:
        hits = found(transcripts)
    halfway = 0
    for kills in itertools.count():
        steps = str(int(300 * 1.4**kills))
        ended = subprocess.run([sys.executable, "-c", KILLED_AFTER, steps]).returncode
        assert ended in (0, -signal.SIGKILL) and not damage_in(paths.transcript_database)
        with closing(Transcripts(paths)) as transcripts:
            assert everything(transcripts) == old and found(transcripts) == hits
            forms = rows(transcripts._database, "SELECT DISTINCT block IS NULL FROM entry")
            halfway += len(forms) == 2
            assert not (ended == 0 and is_due(transcripts._database, "packing"))
        if ended == 0:
            break
    assert halfway >= 2


def test_an_old_entry_that_is_replaced_is_found_by_its_new_words_only(paths, old):
    with closing(Transcripts(paths)) as transcripts:
        again = [Entry("u1", EntryKind.USER, "mend the cache"), Entry("z", EntryKind.USER, "fix")]
        add(transcripts._database, Addition("c3", "claude", again, Details(), 1))
        for _ in ("before", "after"):
            assert transcripts.search_within("c3", "fix") == [3, 6]
            assert transcripts.search_within("c3", "mend") == [0]
            transcripts.tidy(NO_CAP)


def test_forgetting_does_not_wait_for_the_upgrade(paths, format, old):
    write_old(transcript_backup(paths.transcript_database), format, old, indexed=False)
    with closing(Transcripts(paths)) as transcripts:
        assert SECRET.encode() in on_disk(paths)
        transcripts.forget("c2")
        assert SECRET[3:].encode() not in on_disk(paths)
        del old["c2"]
        assert everything(transcripts) == old


def test_an_old_backup_shrinks_too_and_fills_a_new_database(paths, home, format, old):
    del old["shell"]
    backup = transcript_backup(paths.transcript_database)
    only_there = {"gone": conversation("gone", format, 2)}
    write_old(backup, format, old | only_there, indexed=False)
    before = backup.stat().st_size
    back_up_transcripts(paths.transcript_database)
    assert backup.stat().st_size < before * 0.7
    for file in paths.data.glob("transcripts.db*"):
        file.unlink()
    with closing(Transcripts(paths, home.env)) as transcripts:
        transcripts.scan(Scope())
        assert everything(transcripts) == old | only_there
        assert transcripts.search_within("gone", '"the pool"') == [0, 3]


def test_an_older_process_can_no_longer_read_or_change_an_entry(paths, old):
    with closing(sqlite3.connect(paths.transcript_database)) as older:
        read = "SELECT subject, text, input, diff FROM entry LIMIT 1"
        assert older.execute(read).fetchall()
        Transcripts(paths).close()
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            older.execute(read)
