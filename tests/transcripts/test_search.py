import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.conversation import Details, Entry, Kind
from termdeck.core.errors import UsageError
from termdeck.store.transcript_schema import CONVERSATIONS_PER_SHARD
from termdeck.transcripts.index import Filter
from tests.agents.logs.homes import call, result, user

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
    entries = [Entry(str(n), Kind.USER, text, time) for n, text in enumerate(texts)]
    transcripts.append(id, "claude", entries, Details())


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


def test_any_text_finds_itself(transcripts):
    @given(st.text(max_size=20).filter(lambda text: text.replace('"', "").strip()))
    def check(text):
        put(transcripts, "c", [text])
        assert transcripts.search_within("c", text) == [0]

    check()


def test_a_calls_arguments_and_result_are_found(home, transcripts):
    home.say(
        "c", call("t", "Task", prompt="go", note='first\nsecond say("hi")'), result("t", "E404")
    )
    transcripts.refresh_all()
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
    transcripts.refresh_all()
    assert [hit.position for hit in transcripts.search("word", Filter(until=1500))] == [0]


def test_a_snippet_shows_the_match_safely(transcripts):
    put(transcripts, "c", ["haystack " * 50 + "stack\n\x1b[2J " + "z " * 200])
    [hit] = transcripts.search("stack")
    assert hit.snippet.startswith("…haystack haystack haystack stack ␛[2J z")
    assert hit.snippet.endswith("…")


def test_a_huge_query_is_refused(transcripts):
    with pytest.raises(UsageError, match="up to 500 characters"):
        transcripts.search("word " * 1000)
