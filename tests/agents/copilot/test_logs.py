import json
import os
import time

import pytest

from termdeck.agents.copilot.logs import LOGS
from termdeck.core.conversation import EntryKind, ToolStatus, Usage
from termdeck.core.errors import TermdeckError

OTHER = "11111111-1111-4111-8111-111111111111"
GIT_DIFF = "\ndiff --git a/shop/a b/shop/a\n--- a/shop/a\n+++ b/shop/a\n@@ -1 +1 @@\n-x\n+y\n"
DIFF = "--- /shop/a\n+++ /shop/a\n@@ -1 +1 @@\n-x\n+y\n"


def batches(log, cursor="", conversation=None):
    return list(LOGS.read(LOGS.locate(conversation or log.conversation, log.env), cursor))


def entries(log):
    return list({one.key: one for batch in batches(log) for one in batch.entries}.values())


def summary(log):
    return LOGS.summary(log.conversation, log.env)


def waiting(log):
    return LOGS.waiting_requests(log.conversation, log.env, summary(log))


def test_a_turn_has_its_words_calls_and_tokens(log):
    log.add("user.message", content="\u200b!not a command")
    log.add("system.message", content="You are the GitHub Copilot CLI")
    log.call("1", "bash", {"command": "false"})
    log.add("tool.execution_complete", toolCallId="1", success=True, shellExecution={"exitCode": 1})
    log.call("2", "apply_patch", "*** Begin Patch\n*** Update File: a\n-x\n+y\n*** End Patch")
    made = {"fileEdits": [{"path": "/shop/a"}], "result": {"detailedContent": GIT_DIFF}}
    log.add("tool.execution_complete", toolCallId="2", success=True, **made)
    log.call("3", "create", {"path": "/shop/b", "file_text": "new\n"})
    log.add("tool.execution_complete", toolCallId="3", success=False, error={"code": "denied"})
    log.spend(inputTokens=100, cacheReadTokens=60, outputTokens=5)
    log.add("assistant.message", content="Done.")
    log.add("user.message", content="Keep going", isAutopilotContinuation=True)

    failed, patch, denied = (one.tool for one in entries(log) if one.tool)
    assert (failed.subject, failed.status) == ("false", ToolStatus.FAILED)
    assert (patch.subject, patch.diff) == ("a", DIFF)
    assert denied.status is ToolStatus.DENIED and denied.diff.endswith("+new\n")
    found = summary(log)
    assert (found.prompts, found.last_prompt, found.last_reply) == (1, "!not a command", "Done.")
    assert (found.usage, found.model) == (Usage(40, 5, 60), "gpt-5")
    assert (found.context.tokens, found.context.size) == (105, 1000)


def test_a_subagent_runs_from_its_start_to_its_reply_or_an_abort(log):
    log.add("user.message", content="Delegate")
    log.call("task", "task", {"description": "Look"})
    log.add(
        "subagent.started", "a", toolCallId="task", agentName="explore", agentDescription="Look"
    )
    log.add("user.message", "a", content="Look closely")
    log.spend("a", inputTokens=7)
    assert (summary(log).subagents_running, summary(log).prompts) == (1, 1)
    log.add("assistant.message", "a", content="Seen.", toolRequests=[])
    found, reply = summary(log), entries(log)[-1]
    assert (found.subagents_running, found.last_reply, found.usage.tokens) == (0, "", 7)
    assert (reply.under, reply.subagent) == ("task", "explore (Look)")

    log.add("user.message", "a", content="Once more")
    assert summary(log).subagents_running == 1
    log.add("abort", reason="user_initiated")
    found = summary(log)
    assert (found.subagents_running, found.interrupted, found.pending) == (0, True, {})


def test_a_rewind_that_cut_the_log_is_marked(log):
    log.add("user.message", content="kept")
    before = log.path.read_text()
    log.add("user.message", content="taken back")
    cursor, undone = batches(log)[-1].cursor, entries(log)[-1].key
    log.path.write_text(before)
    cursor = batches(log, cursor)[-1].cursor
    log.add("user.message", content="instead")
    (batch,) = batches(log, cursor)
    assert [one.first for one in batch.rewinds] == [undone]
    assert [one.kind for one in batch.entries] == [EntryKind.NOTICE, EntryKind.USER]


def test_a_long_paste_is_read_from_its_file(log):
    (files := log.path.with_name("files")).mkdir()
    (files / "paste-1.txt").write_text("a long story")
    gone = f'<pasted_content file="{files}/paste-2.txt" size="1 KB" />'
    log.add("user.message", content=f'See <pasted_content file="{files}/paste-1.txt" /> {gone}')
    assert summary(log).last_prompt == f"See a long story {gone}"


def test_only_the_oldest_open_request_of_a_live_call_waits(log):
    log.call("dead", "bash", {"command": "old"})
    log.ask("dead", {"kind": "commands", "fullCommandText": "old"})
    log.add("session.resume")
    log.call("run", "bash", {"command": "make"})
    log.call("edit", "edit", {"path": "a"})
    log.ask("edit", {"kind": "write", "fileName": "/shop/a", "diff": GIT_DIFF})
    log.ask("run", {"kind": "commands", "fullCommandText": "make"})
    (edit,) = waiting(log)
    assert (edit.paths, edit.diff, edit.complete) == (("/shop/a",), DIFF, True)
    log.add("permission.completed", requestId="edit", result={"kind": "approved"})
    assert [(one.command, one.complete) for one in waiting(log)] == [("make", True)]


@pytest.mark.parametrize(
    ("asked", "detail"),
    [
        ({"kind": "path", "accessKind": "shell", "paths": ["/etc"]}, "For: $ rm -r /etc"),
        ({"kind": "url", "url": "https://example.com"}, "For: $ rm -r /etc"),
        ({"kind": "commands", "requestSandboxBypass": True}, "sandbox"),
        ({"kind": "commands", "warning": "It is destructive"}, "destructive"),
    ],
)
def test_no_rule_may_approve_a_request_that_is_more_than_it_says(log, asked, detail):
    log.call("1", "bash", {})
    log.ask("1", asked, {"kind": "shell", "fullCommandText": "rm -r /etc"})
    (request,) = waiting(log)
    assert not request.complete and detail in request.detail


def test_a_plan_has_its_file(log):
    log.path.with_name("plan.md").write_text("Every step")
    log.call("1", "exit_plan_mode", {"summary": "# Tidy"})
    assert [(one.text, one.plan) for one in waiting(log)] == [("Tidy", "# Tidy\n\nEvery step")]


def test_a_process_has_the_conversation_that_it_shows(log):
    now = time.time()
    assert LOGS.open_conversation(7, now, log.env) is None
    (lock := log.path.with_name("inuse.7.lock")).touch()
    assert LOGS.open_conversation(7, now, log.env) == log.conversation
    (own := log.home / "logs" / "process-1-7.log").parent.mkdir()
    own.write_text(
        f"[INFO] Registering foreground session: {OTHER}\n"
        f"[INFO] Unregistering foreground session: {log.conversation}\n"
    )
    assert LOGS.open_conversation(7, now, log.env) == OTHER
    for file in (lock, own):
        os.utime(file, (now - 60, now - 60))
    assert LOGS.open_conversation(7, now, log.env) is None


def test_a_fork_has_the_history_and_none_of_its_spending(log):
    log.add("user.message", content="shared")
    log.spend(inputTokens=100)
    LOGS.copy(log.conversation, OTHER, "/shop", log.env)
    copy = LOGS.locate(OTHER, log.env).path
    assert OTHER in copy.read_text().splitlines()[0] and copy.stat().st_mode & 0o777 == 0o600
    (batch,) = batches(log, conversation=OTHER)
    assert [one.text for one in batch.entries] == ["shared"]
    assert (batch.details.parent, batch.details.usage.tokens) == (log.conversation, 0)
    with pytest.raises(TermdeckError, match="no log of the conversation"):
        LOGS.copy("../elsewhere", OTHER, "/shop", log.env)


def test_a_moved_log_names_its_new_folder(log):
    moved = LOGS.moved_line(log.path.read_bytes(), "/shop", "/far")
    assert json.loads(moved)["data"]["context"] == {"cwd": "/far/src"}
    assert list(LOGS.files(log.conversation, log.env).own) == [f"{log.conversation}/events.jsonl"]


@pytest.mark.parametrize(
    ("written", "title"), [("Fix it", "Fix it"), ("'It''s: odd'", "It's: odd"), ("|-\n  a", "")]
)
def test_its_title(log, written, title):
    log.path.with_name("workspace.yaml").write_text(f"client_name: cli\nname: {written}\n")
    assert LOGS.locate(log.conversation, log.env).title == title
