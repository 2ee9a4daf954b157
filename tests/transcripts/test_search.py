import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.conversation import Details, Entry, EntryKind
from termdeck.core.errors import UsageError
from termdeck.store import transcript_search, transcript_words
from termdeck.store.transcript_schema import rows
from termdeck.store.transcript_shards import CONVERSATIONS_PER_SHARD
from termdeck.store.transcript_writes import Addition, add
from termdeck.transcripts.index import Filter
from termdeck.transcripts.sources import Scope
from tests.agents.logs.homes import call, result, user
from tests.harness.fuzzing import seeds

PIECES = [*"_%\\*?[]^-:.()'+~§→ж数🚀\x1b", "foo", "Bar", "é", "7", "NEAR", "OR", "\u0301"]
TEXTS = [
    "call foo_bar() now",
    "foo bar",
    "git push --force-with-lease",
    "see src/app/main.py:12",
    'print("hello") and don\'t stop',
    "我们需要修复数据库的连接",
    "数，据",
    "Größe ÉCOLE",
    "NOT this AND (that) col:x a*b [x]",
    "x => y done🤖 🚀",
    "bar then foo",
    "데이터베이스를 고쳐라",
    "terror: raise ValueError(getUserName) or HTTPStatus",
]


def put(transcripts, id, texts, time=1):
    entries = [Entry(str(n), EntryKind.USER, text, time) for n, text in enumerate(texts)]
    add(transcripts._database, Addition(id, "claude", entries, Details(), time))


def test_everything_is_just_text(transcripts):
    put(transcripts, "c", TEXTS)
    for typed, positions in {
        "foo_bar()": [0],
        "FOO_BAR": [0],
        "foo bar": [0, 1, 10],
        '"foo bar"': [0, 1],
        '"bar th': [10],
        "--force-with-lease": [2],
        "force-w": [2],
        "app/main.py": [3],
        "app.main": [],
        'print("hello")': [4],
        "don't": [4],
        "数据": [5],
        "修复 连接": [5],
        "école größe": [7],
        "NOT this": [8],
        "AND (that)": [8],
        "col:x": [8],
        "a*b": [8],
        "[x]": [8],
        "=>": [9],
        "done ": [9],
        "=>>": [],
        "() now": [0],
        "Error": [12],
        "username": [12],
        "name raise": [12],
        "status ": [12],
        "rror": [],
        '"error name"': [],
        "🤖": [9],
        "🚀": [9],
        "베이스": [11],
        "hel": [4],
        "hel ": [],
        '"': [4],
        "": [],
        '" "': [],
    }.items():
        assert transcripts.search_within("c", typed) == positions, typed


def test_a_hit_stays_while_it_is_typed(transcripts):
    put(transcripts, "c", TEXTS)
    for position, text in enumerate(TEXTS):
        for end in range(1, len(text) + 1):
            assert position in transcripts.search_within("c", text[:end]), text[:end]


@pytest.mark.fuzz
@given(st.lists(st.sampled_from([*"abABZ0_ ?.=>é数²§\n", "a" * 14])).map("".join))
def test_the_further_words_are_those_that_plain_patterns_find(text):
    hump = r"([A-Z])(?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]))(?=([A-Za-z0-9]{1,30})(?![^\W_]))"
    assert transcript_words._humps(text) == set(map("".join, re.findall(hump, text)))
    words = transcript_words._sign_words(text)
    pairs = {bytes(divmod(ord(word) - 0xF0000, 128)).decode() for word in words if len(word) == 1}
    assert pairs == set(re.findall(r"(?=([_?.=>]{2}))", text))


@pytest.mark.fuzz
def test_any_text_finds_itself(transcripts):
    @given(st.text(max_size=20))
    def check(text):
        put(transcripts, "c", [text])
        found = transcripts.search_within("c", text)
        assert found == [0] or not text.replace('"', "").strip()

    check()


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(2))
def test_a_query_finds_what_holds_its_pieces_and_nothing_else(transcripts, seed):
    chance = random.Random(seed)

    def piece():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 3)))

    texts = [" ".join(piece() for _ in range(4)) for _ in range(30)]
    put(transcripts, "c", [piece() for _ in texts])
    put(transcripts, "c", texts)  # The words that these replace must leave the index.
    for position, text in enumerate(texts):
        own = chance.sample(text.split(), 2)
        own[1] = own[1][: chance.randint(1, len(own[1]))]
        typed = " ".join(own)
        assert position in transcripts.search_within("c", chance.choice([typed, typed.upper()]))
        for words in (own, [piece()]):
            for found in transcripts.search_within("c", " ".join(words)):
                assert all(word.lower() in texts[found].lower() for word in words)


def test_a_sign_or_letter_that_occurs_nowhere_reads_no_text(transcripts, mocker):
    put(transcripts, "c", TEXTS)
    looked = mocker.spy(transcript_search, "_confirmed")
    assert [transcripts.search(typed) for typed in ("§", "~", "ж")] == [[]] * 3
    assert looked.call_count == 0


def test_a_first_scan_leaves_each_shard_in_one_piece(home, transcripts):
    for number in range(CONVERSATIONS_PER_SHARD):
        home.say(f"c{number}", user("word"))
    transcripts.scan(Scope())
    assert rows(transcripts._database, "SELECT count(DISTINCT segid) FROM terms_0_idx") == [(1,)]
    assert len(transcripts.search("word", limit=999)) == CONVERSATIONS_PER_SHARD


def test_a_calls_arguments_and_result_are_found(home, transcripts):
    home.say(
        "c", call("t", "Task", prompt="go", note='first\nsecond say("hi")'), result("t", "E404")
    )
    transcripts.scan(Scope())
    for typed in ("second", 'say("hi")', "e404", "task"):
        [hit] = transcripts.search(typed)
        assert typed in hit.snippet.lower()


def test_hits_come_from_the_latest_conversations_in_any_shard(transcripts):
    count = CONVERSATIONS_PER_SHARD + 5
    for number in range(count):
        put(transcripts, f"c{number}", ["word"] * 4, time=1000 if number == 2 else number + 1)
    hits = transcripts.search("word", limit=5, per_conversation=2)
    assert [(hit.conversation.id, hit.position) for hit in hits] == [
        ("c2", 3),
        ("c2", 2),
        (f"c{count - 1}", 3),
        (f"c{count - 1}", 2),
        (f"c{count - 2}", 3),
    ]
    assert len(transcripts.search("word", limit=999, per_conversation=9)) == 4 * count
    assert len(transcripts.search("word", cancelled=lambda: True)) == 3


def test_dates_filter_the_hits_within_a_conversation(home, transcripts):
    home.say("c", user("word", at=1000), user("word", at=2000))
    transcripts.scan(Scope())
    assert [hit.position for hit in transcripts.search("word", Filter(until=1500))] == [0]


def test_a_snippet_shows_the_match_safely(transcripts):
    put(transcripts, "c", ["haystack " * 50 + "stack\n\x1b[2J " + "z " * 200])
    [hit] = transcripts.search("stack")
    assert hit.snippet.startswith("…haystack haystack haystack stack ␛[2J z")
    assert hit.snippet.endswith("…")


def test_a_huge_query_is_refused(transcripts):
    with pytest.raises(UsageError, match="up to 500 characters"):
        transcripts.search("word " * 1000)
