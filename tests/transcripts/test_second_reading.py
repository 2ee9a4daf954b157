"""What 0.1.0 indexed is read again where its log still exists, and otherwise kept as it is."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from termdeck.core.conversation import Entry, EntryKind
from termdeck.store.transcript_schema import MIGRATIONS
from termdeck.store.transcript_words import indexed_text
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope
from tests.agents.logs.homes import assistant, call, result, tree_outline, user
from tests.releases.sample import SAMPLES

TEAMMATE = '<teammate-message teammate_id="amy">\nhello\n</teammate-message>'


@pytest.fixture
def old(paths):
    """Stores a conversation as 0.1.0 did, from (key, kind, text) for each entry."""
    paths.transcript_database.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(paths.transcript_database, isolation_level=None)) as database:
        for statement in (*MIGRATIONS[0], "PRAGMA user_version = 1"):
            database.execute(statement)
        database.execute("CREATE VIRTUAL TABLE words_0 USING fts5(text, content='', columnsize=0)")

        def store(id, *entries, forgotten_at=None):
            turns = [kind for _, kind, _ in entries].count("user")
            number = database.execute(
                """INSERT INTO conversation (id, agent, plain, turns, stop, forgotten_at)
                VALUES (?, 'agent', 0, ?, ?, ?)""",
                (id, turns, len(entries), forgotten_at),
            ).lastrowid
            database.execute("INSERT INTO bookmark VALUES (?, 1, 'read', 9, '{}')", (number,))
            turn = 0
            for row, (key, kind, text) in enumerate(entries, number << 32):
                turn += kind == "user"
                database.execute(
                    "INSERT INTO entry VALUES (?, ?, ?, 1, ?, ?, '', '', '', ?, '', '')",
                    (row, number, turn, key, kind, text),
                )
                words = indexed_text(Entry(key, EntryKind(kind), text))
                database.execute("INSERT INTO words_0 (rowid, text) VALUES (?, ?)", (row, words))

        yield store


@pytest.fixture
def upgrade(paths, home):
    opened = []

    def scan():
        opened.append(Transcripts(paths, home.env))
        opened[-1].scan(Scope())
        return opened[-1]

    yield scan
    for transcripts in opened:
        transcripts.close()


def test_what_was_left_out_takes_its_place_and_what_the_log_lost_stays(home, old, upgrade):
    said = [("lost", "user", "lost"), ("a", "user", "first"), ("m", "user", TEAMMATE)]
    old("c", *said, ("b", "user", "second"), ("d", "user", "third"))
    home.say("c", user("first", uuid="a"), call("t", "Agent"), result("t", "agentId: a1"))
    home.say("c", user(TEAMMATE, uuid="m"), user("second", uuid="b", parentUuid="m"))
    home.say("c", user("third", uuid="d", parentUuid="m"))
    home.subagent("c", "a1", assistant("quokka"))
    transcripts = upgrade()
    assert tree_outline(transcripts, "c") == [
        "user: lost",
        "user: first",
        "ok: ",
        "  assistant: quokka",
        "notice: Message from amy:\nhello",
        "~user: second",
        "notice: Rewound: the last turn was taken back",
        "user: third",
    ]
    assert [node.entry.turn for node in transcripts.tree("c")] == [1, 2, 2, 2, 2, 3, 3, 4]
    assert transcripts.resolve("c").turns == 4
    for word in ("second", "third", "quokka", "hello"):
        [hit] = transcripts.search(word)
        assert word in hit.snippet
    assert not transcripts.stale(Scope())


def test_a_forgotten_conversation_stays_so_with_its_subagents(home, old, upgrade):
    old("c", forgotten_at=2000)
    home.say("c", user("secret", at=1000), call("t", "Agent") | {"timestamp": "1970-01-01T00:20Z"})
    home.subagent("c", "a1", assistant("secret too", at=1500), assistant("secret"), toolUseId="t")
    transcripts = upgrade()
    assert (transcripts.conversations(), transcripts.search("secret")) == ([], [])


def test_the_upgrade_leaves_no_copy_that_forgetting_would_miss(paths, old, upgrade):
    old("c", ("a", "user", "xylophonequartz"))
    upgrade().forget("c")
    files = filter(Path.is_file, paths.data.rglob("*"))
    assert not [file for file in files if b"xylophonequartz" in file.read_bytes()]


@pytest.mark.parametrize("was_forgotten", [False, True])
def test_what_followed_a_codex_rewind_joins_its_conversation(home, old, upgrade, was_forgotten):
    id = home.install("codex-subagents")
    entries, _ = home.read("codex", id)
    first, *_, last = [(one.key, "user", one.text) for one in entries if one.kind == "user"]
    [rewound] = home.folder.rglob("rollout-*_*")
    old(id, first)
    if was_forgotten:
        old(rewound.stem[28:], forgotten_at=entries[-1].time + 3600)
    else:
        old(rewound.stem[28:], last)
    transcripts = upgrade()
    assert [one.id for one in transcripts.conversations()] == [id]
    assert tree_outline(transcripts, id)[0] == f"user: {first[2]}"
    assert bool(transcripts.search("proposed_plan")) != was_forgotten


@pytest.mark.parametrize("has_logs", [True, False])
def test_the_releases_own_sample(paths, home, upgrade, tmp_path, has_logs):
    with tarfile.open(SAMPLES / "0.1.0.tar.xz") as sample:
        for member in filter(tarfile.TarInfo.isfile, sample):
            name = member.name.removeprefix("./")
            if "/transcripts.db" in name:
                target = paths.data / name.rpartition("/")[2]
            elif has_logs and name.startswith(".claude/projects/"):
                target = home.folder / name
            else:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(sample.extractfile(member).read())
    texts = "SELECT c.id, key, text FROM entry e JOIN conversation c ON number = conversation"
    with closing(sqlite3.connect(paths.transcript_database)) as database:
        before = database.execute(f"{texts} ORDER BY c.id, e.id").fetchall()
    logs = sorted(home.folder.glob(".claude/projects/*/*.jsonl"))
    for log in logs:
        subagent = log.with_suffix("") / "subagents" / "agent-a1.jsonl"
        subagent.parent.mkdir(parents=True)
        home.write(subagent, assistant("quokka"))

    transcripts = upgrade()
    assert len({hit.conversation.id for hit in transcripts.search("quokka")}) == len(logs)
    assert bool(logs) == has_logs
    after = [
        (id, node.entry.key, node.entry.tool.result if node.entry.tool else node.entry.text)
        for id in sorted({id for id, _, _ in before})
        for node in transcripts.tree(id)
    ]
    assert before and [one for one in after if one in before] == before
    assert has_logs or after == before
