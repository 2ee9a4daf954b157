import json
import os

from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import Usage
from tests.agents.logs.homes import line, outline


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
