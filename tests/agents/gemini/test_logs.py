import json
import subprocess
import sys
import time
from datetime import UTC, datetime

import pytest

from termdeck.agents.gemini.logs import LOGS
from termdeck.core.conversation import Usage
from termdeck.core.errors import TermdeckError
from tests.agents.logs.homes import line, outline

ID, OTHER = "aaaaaaaa-0000-4000-8000-000000000000", "bbbbbbbb-0000-4000-8000-000000000000"
TOKENS = {"input": 100, "cached": 60, "output": 7, "thoughts": 3, "tool": 0, "total": 110}
USAGE = Usage(input=40, output=10, cache_read=60)


def at(seconds):
    return datetime.fromtimestamp(1_700_000_000 + seconds, UTC).isoformat()


def header(id, began=None):
    return {"sessionId": id, "projectHash": "0", "startTime": began or at(0)}


def user(id, when, *parts):
    content = [{"text": part} if isinstance(part, str) else part for part in parts or [id]]
    return {"id": id, "timestamp": at(when), "type": "user", "content": content}


def reply(id, when, text="", *calls):
    fields = {"content": text, "tokens": TOKENS, "model": "gemini-2.5-pro", "toolCalls": calls}
    return {"id": id, "timestamp": at(when), "type": "gemini", **fields}


def copied_reply(id, when, text):
    return {"id": id, "timestamp": at(when), "type": "gemini", "content": [{"text": text}]}


def note(kind, when, text):
    return {"id": f"{kind}{when}", "timestamp": at(when), "type": kind, "content": text}


def call(id, name, arguments, status="scheduled", response=None, **more):
    result = [{"functionResponse": {"id": id, "response": response}}] if response else None
    return {"id": id, "name": name, "args": arguments, "status": status, "result": result, **more}


@pytest.fixture
def shop(home):
    (folder := home.folder / "My Shop").mkdir()
    return str(folder)


@pytest.fixture
def log(home, shop):
    path = LOGS.place_for(f"{ID}.jsonl", shop, home.env)
    path.parent.mkdir()
    home.write(path, header(ID), user("context", 0, "<session_context>\nfiles\n</session_context>"))
    return path


def test_a_log_counts_once_it_has_a_prompt(home, log, shop):
    assert LOGS.locate(ID, home.env) is None
    attached = ["see @a", "\n--- Content from referenced files ---", "the file"]
    home.write(log, user("one", 1, *attached))
    entries, details = home.read("gemini", ID)
    assert (outline(entries), details.folder) == (["user: see @a"], shop)
    assert LOGS.find("aaa", home.env) == ID and LOGS.logs(home.env, "../*") == []


@pytest.mark.parametrize(
    ("status", "response", "outcome", "result"),
    [
        (
            "success",
            {
                "output": "<untrusted_context>\nOutput: a\n"
                "Process Group PGID: 7\n</untrusted_context>"
            },
            "ok",
            "a",
        ),
        ("success", {"output": "Output: no\nExit Code: 2"}, "failed", "no\nExit Code: 2"),
        ("success", {"output": "Output: a\nSignal: 9"}, "failed", "a\nSignal: 9"),
        (
            "success",
            {"output": "Output: a\nExit Code: 1\nBackground PIDs: 8, 9"},
            "failed",
            "a\nExit Code: 1\nBackground PIDs: 8, 9",
        ),
        ("cancelled", {"error": "Reason: User denied it"}, "denied", "Reason: User denied it"),
        ("cancelled", {"error": "Stopped"}, "interrupted", "Stopped"),
    ],
)
def test_a_growing_record_counts_once(home, log, status, response, outcome, result):
    asked = ("c", "run_shell_command", {"command": "ls"})
    home.write(log, user("go", 1), reply("r", 2), reply("r", 2, "", call(*asked)))
    waiting = LOGS.summary(ID, home.env)
    assert [one.subject for one in waiting.pending.values()] == ["ls"]
    home.write(log, reply("r", 2, "", call(*asked, status, response)))
    summary = LOGS.summary(ID, home.env, waiting)
    assert (summary.pending, summary.usage, summary.context.tokens) == ({}, USAGE, 110)
    assert bool(summary.denied_at) == (outcome == "denied")
    tool = home.read("gemini", ID)[0][-1].tool
    assert (tool.status, tool.result) == (outcome, result)


def test_a_file_that_tells_of_a_failure_was_still_read(home, log):
    read = call("c", "read_file", {"file_path": "ci.log"}, "success", {"output": "a\nExit Code: 1"})
    home.write(log, user("go", 1), reply("r", 2, "", read))
    assert home.read("gemini", ID)[0][-1].tool.status == "ok"


def test_mcp_calls_and_plans_are_named_as_the_inbox_knows_them(home, log):
    (plans := log.parents[1] / ID / "plans").mkdir(parents=True)
    (plans / "p.md").write_text("# Title")
    calls = (
        call("m", "mcp_my_notes_save", {}, displayName="save (my_notes MCP Server)"),
        call("p", "exit_plan_mode", {"plan_filename": "p.md"}),
    )
    home.write(log, user("go", 1), reply("r", 2, "", *calls))
    mcp, plan = LOGS.summary(ID, home.env).pending.values()
    assert (mcp.name, json.loads(plan.input)["plan"]) == ("mcp__my_notes__save", "# Title")


def test_a_compaction_repeats_no_message(home, log):
    home.write(log, user("one", 1), reply("r1", 2, "first"), {"$set": {"sessionId": ID}})
    thanks = copied_reply("c2", 3, "Got it. Thanks for the additional context!")
    kept = user("c3", 3, "one"), copied_reply("c4", 3, "first"), user("c5", 3, "unanswered")
    home.write(log, user("c1", 3, "the summary"), thanks, *kept, {"$patch": {"removeIds": ["one"]}})
    home.write(log, user("two", 5), reply("r2", 5, "second"))
    entries, details = home.read("gemini", ID)
    texts = [entry.text for entry in entries]
    assert texts == ["one", "first", "Conversation compacted", "two", "second"]
    assert details.usage == USAGE + USAGE


def test_only_the_users_rewind_is_one(home, log):
    home.write(log, user("one", 1), reply("r1", 2, "first"))
    home.write(log, user("fails", 3), {"$rewindTo": "fails"}, note("error", 4, "[API Error: 400]"))
    home.write(log, user("cut", 5), note("info", 6, "Request cancelled."), {"$rewindTo": "cut"})
    assert LOGS.summary(ID, home.env).interrupted
    home.write(log, user("two", 7), reply("r2", 8, "second"), {"$rewindTo": "two"})
    [batch] = LOGS.read(LOGS.locate(ID, home.env))
    assert [rewind.first for rewind in batch.rewinds] == ["two"]


def test_a_conversation_whose_prompts_were_all_dropped_is_blank(home, log):
    home.write(log, user("fails", 1), {"$rewindTo": "fails"})
    home.write(log, user("cut", 2), {"$patch": {"removeIds": ["cut"]}})
    assert LOGS.is_blank(ID, home.env)
    home.write(log, user("one", 3))
    assert not LOGS.is_blank(ID, home.env)


def test_a_subagent_is_found_by_its_prompt_until_its_call_names_it(home, log):
    tasks = [("a", "look left"), ("b", "look right")]
    calls = [call(id, "invoke_agent", {"agent_name": "scout", "prompt": p}) for id, p in tasks]
    home.write(log, user("go", 1), reply("r", 2, "", *calls))
    (inner := log.parent / ID / f"{OTHER}.jsonl").parent.mkdir()
    asked = reply("s", 4, "", call("c", "run_shell_command", {"command": "ls"}))
    home.write(inner, header(OTHER, at(3)), user("task", 3, "look left"), asked)
    summary = LOGS.summary(ID, home.env)
    assert (list(summary.askers.values()), summary.usage) == (["scout (look left)"], USAGE + USAGE)

    ended = calls[0] | {"status": "success", "agentId": OTHER, "timestamp": at(9)}
    home.write(log, reply("r", 2, "", ended, calls[1]))
    assert list(LOGS.summary(ID, home.env, summary).pending) == ["b"]
    assert {entry.under for entry in home.read("gemini", ID)[0] if entry.subagent} == {"a"}
    assert [*LOGS.files(ID, home.env).own] == [f"{ID}.jsonl", f"{ID}/{OTHER}.jsonl"]


def test_a_fork_has_the_history_and_none_of_its_cost(home, log, shop):
    home.write(log, user("one", 1), reply("r", 2, "first"), {"$set": {"sessionId": ID}})
    before = log.read_bytes()
    LOGS.copy(ID, OTHER, shop, home.env)
    entries, details = home.read("gemini", OTHER)
    assert (entries, log.read_bytes()) == (home.read("gemini", ID)[0], before)
    assert (details.parent, details.usage) == (ID, Usage())
    assert f'"sessionId":"{ID}"' not in LOGS.locate(OTHER, home.env).path.read_text()
    with pytest.raises(TermdeckError, match="no log of conversation cccc"):
        LOGS.copy("cccc", OTHER, shop, home.env)


def test_a_conversation_moves_to_a_project_of_the_same_name(home, log):
    home.write(log, user("one", 1))
    (twin := home.folder / "elsewhere" / "my shop").mkdir(parents=True)
    LOGS.relocate(ID, str(twin), [], home.env)
    [moved] = LOGS.logs(home.env)
    assert (log.parents[1].name, moved.path.parents[1].name) == ("my-shop", "my-shop-1")
    assert home.read("gemini", ID)[1].folder == str(twin)


def test_its_own_variable_moves_its_home(home, log):
    home.write(log, user("one", 1))
    assert LOGS.locate(ID, {"HOME": "/none", "GEMINI_CLI_HOME": str(home.folder)}).path == log


def test_a_process_is_followed_through_what_was_typed_into_it(home, log, shop):
    def after(*typed):
        lines = [{"sessionId": id, "message": text, "timestamp": now} for id, text in typed]
        (log.parents[1] / "logs.json").write_text(json.dumps(lines))
        return LOGS.open_conversation(process.pid, began, home.env)

    began, now = time.time() - 1, datetime.now(UTC).isoformat()
    log.with_name("session-0-bbbbbbbb.jsonl").write_text(line(header(OTHER, now)))
    command = [sys.executable, "-c", "print(flush=True); input()", "--session-id", ID]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=shop, **pipes) as process:
        process.stdout.readline()
        assert after((ID, "hello"), ("another process", "/clear")) == ID
        assert after((ID, "/clear"), (ID, "hello")) == OTHER
        assert after((ID, "/clear"), (ID, "/resume")) == ""
        process.communicate(b"\n")
