import json
import subprocess
import sys

import pytest

from termdeck.core.conversation import Entry
from termdeck.core.errors import TermdeckError
from termdeck.store import transcript_writes
from termdeck.transcripts.export import as_json, as_markdown
from termdeck.transcripts.index import Filter, Transcripts
from termdeck.transcripts.sources import AgentLog, Scope, log_env
from tests.agents.logs.homes import Home, assistant, call, outline, result, stored, user


def read(transcripts, id):
    return outline(stored(transcripts, id))


def refreshed(transcripts):
    reports = []
    transcripts.scan(Scope(), reports.append)
    return reports


def test_every_agents_conversations_are_listed_newest_first(home, transcripts):
    ids = [home.install(name) for name in ("claude", "codex", "codex-fork", "opencode")]
    reports = refreshed(transcripts)
    assert {id for report in reports for id in report.changed} == set(ids)
    assert reports[-1].done == reports[-1].total > 0
    listed = transcripts.conversations()
    assert [found.id for found in listed] == ids[::-1]
    assert [(found.agent, found.turns) for found in listed] == [
        ("opencode", 3),
        ("codex", 4),
        ("codex", 3),
        ("claude", 3),
    ]
    assert listed[0].details.title == "Demo task"
    assert listed[2].details.title.startswith("RUN: echo hello")
    assert transcripts.conversations(limit=1) == listed[:1]
    assert transcripts.agents() == ["opencode", "codex", "claude"]
    assert transcripts.folders() == ["/tmp/demo/project"]
    assert [(report.total, report.changed) for report in refreshed(transcripts)] == [(0, ())]


def test_filters(home, transcripts):
    home.say("a", user("word", at=1000, cwd="/code/shop"))
    home.say("b", user("word", at=2000, cwd="/code/shop/api"))
    home.say("c", user("word", at=3000, cwd="/code/shop-2"))
    transcripts.scan(Scope())
    for where, expected in [
        (Filter(folders=("/code/shop",)), "ba"),
        (Filter(folders=("/code/shop/api/", "/code/shop-2")), "cb"),
        (Filter(since=1500, until=2500), "b"),
        (Filter(agent="claude"), "cba"),
        (Filter(agent="codex"), ""),
    ]:
        assert "".join(found.id for found in transcripts.conversations(where)) == expected
        assert "".join(hit.conversation.id for hit in transcripts.search("word", where)) == expected


def test_resolve(home, transcripts):
    for id in ("ab", "abc", "abd"):
        home.say(id, user("hello"))
    home.say("empty", {"type": "mode"})
    transcripts.scan(Scope())
    assert transcripts.resolve("ab").id == "ab"
    with pytest.raises(TermdeckError, match="several conversations"):
        transcripts.resolve("a")
    for unknown in ("", "x", "%", "empty", "\udcff"):
        with pytest.raises(TermdeckError, match="no transcript"):
            transcripts.resolve(unknown)


def test_windows_and_turns(home, transcripts):
    home.say("c", *(r for n in range(100) for r in (user(f"ask {n}"), assistant(f"say {n}"))))
    home.say("d", user("another"))
    transcripts.scan(Scope())
    window = transcripts.entries("c", 101, 103)
    assert [(e.position, e.turn, e.text) for e in window] == [
        (101, 51, "say 50"),
        (102, 52, "ask 51"),
    ]
    assert len(transcripts.entries("c", -5, 10**30)) == len(read(transcripts, "c")) == 200
    assert [turn.position for turn in transcripts.turns("c")] == list(range(0, 200, 2))
    assert transcripts.next_turn("c", 100).prompt == "ask 51"
    assert transcripts.next_turn("c", 100, backwards=True).prompt == "ask 49"
    assert transcripts.next_turn("c", 198) is None


def test_a_result_joins_its_call_in_place(home, transcripts):
    home.say("c", call("t", command="make"), assistant("waiting"))
    transcripts.scan(Scope())
    assert read(transcripts, "c") == ["pending: make", "assistant: waiting"]
    home.say("c", result("t", "built"))
    transcripts.refresh([AgentLog("claude", "c")])
    assert read(transcripts, "c") == ["ok: make", "assistant: waiting"]
    assert transcripts.search_within("c", "built") == [0]


def test_a_truncated_replaced_or_deleted_log_loses_nothing(home, transcripts):
    start = [user("one"), call("t", command="make")]
    home.say("c", *start, result("t", "built"), assistant("two", usage={"input_tokens": 9}))
    transcripts.scan(Scope())
    expected = ["user: one", "ok: make", "assistant: two"]
    for records, added in [(start, []), ([user("3" * 5000)], ["user: " + "3" * 5000]), ([], [])]:
        home.claude_log("c").write_text("")
        home.say("c", *records)
        transcripts.scan(Scope())
        expected += added
        assert read(transcripts, "c") == expected
    home.claude_log("c").unlink()
    transcripts.scan(Scope())
    assert read(transcripts, "c") == expected
    assert transcripts.resolve("c").details.usage.input == 9


def test_a_ten_megabyte_line_and_odd_characters(home, transcripts):
    huge = "filler " * 1_500_000 + "needle"
    home.say("c", user("a\0b \ud800 \x1b[2J"), assistant(huge), user("after"))
    transcripts.scan(Scope())
    texts = [entry.text for entry in transcripts.entries("c", 0, 3)]
    assert texts == ["a␀b ? \x1b[2J", huge, "after"]
    assert transcripts.search("needle")[0].snippet.endswith("filler needle")


def test_an_unreadable_log_is_reported_and_holds_up_no_other(home, transcripts, mocker):
    home.say("c", user("hello"))
    home.install("codex")
    mocker.patch("termdeck.agents.codex.logs.CodexLogs.read", side_effect=OSError(5, "I/O error"))
    [problem] = [problem for report in refreshed(transcripts) for problem in report.problems]
    assert problem.startswith("cannot read") and problem.endswith("I/O error")
    assert read(transcripts, "c") == ["user: hello"]


def test_a_source_may_have_its_own_folders_and_agent(tmp_path, transcripts):
    other = Home(tmp_path / "other")
    other.say("c", user("hello"))
    transcripts.refresh([AgentLog("claude", "c", "work", log_env(other.env | {"KEY": "secret"}))])
    assert transcripts.resolve("c").agent == "work"
    assert "secret" not in repr(log_env({"KEY": "secret"}))


def test_an_overtaken_refresh_does_not_move_the_bookmark_back(home, paths, transcripts, mocker):
    home.say("c", user("one"))
    add = transcript_writes.add

    def overtaken(*arguments):
        mocker.stopall()
        home.say("c", user("two"))
        Transcripts(paths, home.env).scan(Scope())
        with pytest.raises(transcript_writes.BookmarkMoved) as raised:
            add(*arguments)
        raise raised.value

    mocker.patch.object(transcript_writes, "add", overtaken)
    transcripts.scan(Scope())
    assert read(transcripts, "c") == ["user: one", "user: two"]


def test_several_processes_refresh_at_once(home, paths):
    expected = [f"{n} {'filler ' * 300}" for n in range(800)]
    home.say("c", *map(user, expected))
    command = [sys.executable, "-m", "termdeck.transcripts.indexer", "--serve"]
    scope = Scope((AgentLog("claude", "c"),), homes=()).dumps()
    runs = [subprocess.Popen(command, stdin=subprocess.PIPE, text=True) for _ in range(3)]
    for run in runs:
        with run.stdin:
            print(scope, file=run.stdin)
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [entry.text for entry in Transcripts(paths).entries("c", 0, 9999)] == expected


def test_exports(home, transcripts):
    home.say("c", user("red \x1b[31m 漢"), call("t", command="cat x"), result("t", "```\nx"))
    home.say("c", assistant("```py\ncut off"))
    transcripts.scan(Scope())
    conversation = transcripts.resolve("c")
    entries = stored(transcripts, conversation.id)
    exported = json.loads("".join(as_json(conversation, transcripts.tree("c"))))
    assert [Entry.from_json(fields) for fields in exported["entries"]] == entries
    assert (exported["id"], exported["agent"], exported["turns"]) == ("c", "claude", 1)
    assert "".join(as_markdown(conversation, transcripts.tree("c"))).endswith(
        "\n## You\n\nred ␛[31m 漢\n\n## claude\n\n**Bash** (ok)\n\n```text\ncat x\n```\n\n"
        "````text\n```\nx\n````\n\n```py\ncut off\n```\n"
    )
