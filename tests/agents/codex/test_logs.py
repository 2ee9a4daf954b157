import json
import os

import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import Usage
from tests.agents.logs.homes import compress, line, outline


def write(home, id, *payloads, **meta):
    records = [("session_meta", {"id": id, **meta}), *payloads]
    first = meta.get("forked_from_ordinal_exclusive", 0)
    home.codex_log(id).write_text(
        "".join(
            line({"ordinal": ordinal, "type": kind, "payload": payload})
            for ordinal, (kind, payload) in enumerate(records, first)
        )
    )


def item(**fields):
    return "event_msg", {"type": "item_completed", "item": fields}


def said(text):
    return item(type="UserMessage", id=text, content=[{"text": text}])


def test_a_fork_starts_with_its_parents_history(home):
    parent, fork = home.install("codex"), home.install("codex-fork")
    history, _ = home.read("codex", parent)
    entries, details = home.read("codex", fork)
    assert entries[:-2] == history
    assert [entry.kind for entry in entries[-2:]] == ["user", "assistant"]
    assert details.parent == parent


def test_each_ancestor_counts_only_up_to_the_fork(home):
    write(home, "a", said("a1"), said("a2"))
    write(home, "b", said("b1"), said("b2"), forked_from_id="a", forked_from_ordinal_exclusive=2)
    write(home, "c", said("c1"), forked_from_id="b", forked_from_ordinal_exclusive=4)
    assert [entry.text for entry in home.read("codex", "c")[0]] == ["a1", "b1", "c1"]
    home.codex_log("a").unlink()
    assert [entry.text for entry in home.read("codex", "c")[0]] == [
        "Forked from a, whose log is gone",
        "b1",
        "c1",
    ]


def test_a_fork_of_itself_ends(home):
    write(home, "a", said("a1"), forked_from_id="a", forked_from_ordinal_exclusive=1)
    assert outline(home.read("codex", "a")[0])[-1] == "user: a1"


def test_hidden_threads_are_not_read(home):
    write(home, "a", said("name this"), source={"subagent": "title"})
    codex = log_format("codex")
    assert (codex.locate("a", home.env), codex.logs(home.env)) == (None, [])


def test_the_latest_name_is_the_title(home):
    write(home, "a", said("hello"))
    names = (line({"id": "a", "thread_name": name}) for name in ("Old", "New"))
    (home.folder / ".codex/session_index.jsonl").write_text("".join(names))
    assert home.read("codex", "a")[1].title == "New"


def test_cached_tokens_are_not_counted_twice(home):
    total = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5}
    event = "event_msg", {"type": "token_count", "info": {"total_token_usage": total}}
    write(home, "a", event, event)
    assert home.read("codex", "a")[1].usage == Usage(40, 5, 60)


def test_one_script_may_run_several_commands(home):
    script = 'await tools.exec_command({cmd: "ls"}); await tools.exec_command({cmd: "pwd"})'
    arguments = json.dumps({"questions": [{"question": "Which?"}]})
    write(
        home,
        "a",
        ("response_item", {"type": "custom_tool_call", "call_id": "1", "input": script}),
        *(item(type="CommandExecution", command=[c], status="completed") for c in ("ls", "pwd")),
        ("response_item", {"type": "custom_tool_call_output", "call_id": "1", "output": "done"}),
        ("response_item", {"type": "function_call", "call_id": "2", "arguments": arguments}),
    )
    assert outline(home.read("codex", "a")[0]) == ["ok: ls", "ok: pwd", "pending: Which?"]


def test_a_log_is_located_by_the_date_in_its_id_without_listing_the_others(home, mocker):
    id, listing = home.install("codex"), mocker.spy(os, "scandir")
    earlier = home.folder / ".codex/sessions/2026/11"
    earlier.mkdir()
    path = log_format("codex").locate(id, home.env).path
    assert str(earlier) not in [call.args[0] for call in listing.call_args_list]
    archived = home.folder / ".codex/archived_sessions"
    archived.mkdir()
    moved = path.rename(archived / path.name)
    assert log_format("codex").locate(id, home.env).path == moved


@pytest.mark.parametrize("recording", ["codex-0.25", "codex-0.104"])
def test_older_versions_tell_of_a_failure_only_in_the_output(home, recording):
    entries, details = home.read("codex", home.install(recording))
    assert outline(entries)[1:] == [
        "failed: echo oops; exit 3",
        "ok: echo fine",
        "assistant: One failed.",
    ]
    assert entries[1].tool.result.endswith("oops\n") and "exit_code" not in entries[1].tool.result
    assert (entries[0].kind, details.folder) == ("user", "/tmp/demo/shop")
    assert all(1798750000 < entry.time < 1798760000 for entry in entries)


def test_an_older_versions_other_shell_tool_and_its_subagent(home):
    home.install("codex-0.104")
    ids = sorted(log.conversation for log in log_format("codex").logs(home.env))
    _, (failing, _), (spawning, details) = (home.read("codex", id) for id in ids)
    assert "failed: echo oops; exit 3" in outline(failing)
    assert "ok: echo kid" in outline(one for one in spawning if one.under == spawning[1].key)
    assert details.usage.input == 4 * 1200


@pytest.mark.parametrize(
    ("output", "status"),
    [
        ("Process exited with code 0\nOutput:\nExit code: 1\nrejected by user", "ok"),
        ("Process running with session ID 7\nOutput:\nProcess exited with code 1", "ok"),
        ("Exit code: -1\nOutput:\n", "failed"),
        ("exec command rejected by user", "denied"),
        ("apply_patch verification failed: no such file", "failed"),
        ({"content": "no", "success": False}, "failed"),
        ("aborted", "interrupted"),
    ],
)
def test_only_codexs_own_words_decide_how_a_call_ended(home, output, status):
    asked = {"type": "local_shell_call", "call_id": "1", "action": {"command": ["make"]}}
    answer = {"type": "function_call_output", "call_id": "1", "output": output}
    write(home, "a", ("response_item", asked), ("response_item", answer))
    assert outline(home.read("codex", "a")[0]) == [f"{status}: make"]


def test_searches_and_thoughts_are_kept_once(home):
    thought = {"type": "reasoning", "summary": [{"text": "Hm"}, {"text": "So"}]}
    search = {"type": "web_search_call", "action": {"type": "search", "query": "bilby"}}
    write(
        home,
        "a",
        ("event_msg", {"type": "agent_reasoning", "text": "Hm"}),
        ("response_item", thought),
        ("response_item", search),
        item(type="Reasoning", id="r", summary_text=["Hm", "So"]),
        ("response_item", thought | {"id": "r"}),
        item(type="WebSearch", id="w", query="bilby"),
        ("response_item", search | {"id": "w"}),
    )
    assert outline(home.read("codex", "a")[0]) == ["thinking: Hm\n\nSo", "ok: bilby"] * 2


def test_a_bare_log_keeps_a_prompt_that_is_repeated(home):
    yes = {"type": "message", "role": "user", "content": [{"text": "yes"}]}
    home.write(home.codex_log("a"), {"id": "a", "timestamp": "2025-09-01T10:00:00Z"}, yes, yes)
    assert outline(home.read("codex", "a")[0]) == ["user: yes", "user: yes"]


def test_an_older_rewind_counts_turns(home):
    back = "event_msg", {"type": "thread_rolled_back", "num_turns": 2}
    write(home, "a", said("1"), said("2"), said("3"), back, said("4"), back)
    codex = log_format("codex")
    [batch] = codex.read(codex.locate("a", home.env))
    assert [rewind.first for rewind in batch.rewinds] == ["2", "1"]


def test_compressed_logs_read_the_same_and_are_not_read_twice(home):
    id, codex = home.install("codex-subagents"), log_format("codex")
    before, summary = home.read("codex", id), codex.summary(id, home.env)
    files = [compress(path) for path in sorted(home.folder.rglob("rollout-*"))]
    assert home.read("codex", id) == before
    again = codex.summary(id, home.env, summary)
    assert (again.usage, again.prompts) == (summary.usage, summary.prompts)
    assert not any(batch.entries for batch in codex.read(codex.locate(id, home.env), again.cursor))
    files[1].write_bytes(b"not zstd")
    files[-1].write_bytes(files[-1].read_bytes()[:-9])
    assert home.read("codex", id)[0][:5] == before[0][:5]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("await tools.mcp__a__b()", [{}]),
        (
            """tools.mcp__a__b({n: -1.5, 'q': 'it\\'s "so"', t: `x`, l: [true, {k: "a: )"},],})""",
            [{"n": -1.5, "q": 'it\'s "so"', "t": "x", "l": [True, {"k": "a: )"}]}],
        ),
        ("tools.mcp__a__b({n: 1}); tools.mcp__a__b({n: 2})", [{"n": 1}, {"n": 2}]),
        ("tools.mcp__a__b({n: count})", [None]),
        ("tools.mcp__a__b({n: `${count}`})", [None]),
        ("tools.mcp__a__b({n: 1} && other)", [None]),
        ('text("tools.mcp__a__b({})")', []),
    ],
)
def test_a_scripts_mcp_calls_have_arguments_only_if_they_are_written_out(home, script, expected):
    write(
        home, "a", ("response_item", {"type": "custom_tool_call", "call_id": "1", "input": script})
    )
    calls = [entry.tool for entry in home.read("codex", "a")[0] if entry.tool.name == "mcp__a__b"]
    assert [None if one.input == script else json.loads(one.input) for one in calls] == expected


def test_an_mcp_call_outside_a_script(home):
    asked = {"type": "function_call", "call_id": "1", "namespace": "mcp__sh", "name": "run"}
    write(home, "a", ("response_item", asked | {"arguments": '{"command": "ls"}'}))
    [entry] = home.read("codex", "a")[0]
    assert (entry.tool.name, entry.tool.input) == ("mcp__sh__run", '{"command": "ls"}')
