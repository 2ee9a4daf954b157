"""How a conversation stands, at moments of logs that the real programs wrote."""

import json
from dataclasses import replace

import pytest

from termdeck.agents.logs import jsonl
from termdeck.agents.logs.formats import log_format
from termdeck.core.gauges import ContextUse
from tests.agents.logs.homes import assistant, call, result, times, user


def summary_at(home, recording, text, previous=None):
    """Just as the first record that has `text` has been written."""
    until = times(recording, text)[0] if text else None
    id = home.install(recording, until)
    return log_format(recording.split("-")[0]).summary(id, home.env, previous)


@pytest.mark.parametrize(
    ("recording", "asked", "command", "asker"),
    [
        (
            "claude-subagents",
            '"command":"touch q',
            "touch quokka",
            "general-purpose (Scripted subtask)",
        ),
        ("codex-subagents", "tools.exec_command", "touch wombat", "/root/subtask_85a78a"),
        ("opencode-asking", "", "touch bilby", "general (Scripted subtask)"),
    ],
)
def test_a_subagents_unanswered_call_is_pending(home, recording, asked, command, asker):
    first = summary_at(home, recording, asked)
    for summary in (first, summary_at(home, recording, asked, first)):
        [(key, name)] = summary.askers.items()
        assert (summary.pending[key].subject, name) == (command, asker)
        assert (summary.subagents_running, summary.prompts) == (1, 1)
    restarted = first.since(max(first.running.values()) + 1)
    assert (restarted.subagents_running, restarted.askers) == (0, {})
    assert key not in restarted.pending

    ended = summary_at(home, recording.replace("asking", "undone"), "", first)
    assert (ended.subagents_running, ended.pending, ended.askers) == (0, {}, {})


def test_a_background_subagent_outlasts_the_reply_and_is_not_the_reply(home):
    replied = summary_at(home, "codex-subagents", '"last_agent_message":"bg started"')
    assert (replied.last_reply, replied.subagents_running) == ("bg started", 1)
    ended = summary_at(home, "codex-subagents", '"last_agent_message":"bg made"', replied)
    assert (ended.last_reply, ended.subagents_running) == ("bg started", 0)
    assert ended.last_reply_at == replied.last_reply_at > replied.last_prompt_at


def test_a_subagents_call_stays_pending_past_the_next_prompt(home):
    home.say("c", user("go"), call("t", "Agent"), result("t", "Async agent\nagentId: a1"))
    home.subagent("c", "a1", user("task"), call("x", command="make"))
    claude = log_format("claude")
    before = claude.summary("c", home.env)
    home.say("c", user("meanwhile"), assistant("yes"))
    assert [one.subject for one in claude.summary("c", home.env, before).pending.values()] == [
        "make"
    ]
    home.say("c", user("<task-notification><task-id>a1</task-id></task-notification>"))
    stopped = claude.summary("c", home.env, before)
    assert (stopped.pending, stopped.subagents_running, stopped.prompts) == ({}, 0, 2)


def test_the_tail_of_a_long_log_still_has_a_subagents_call(home, monkeypatch):
    monkeypatch.setattr(jsonl, "TAIL_BYTES", 3000)
    summary = summary_at(home, "codex-subagents", "tools.exec_command")
    assert not summary.whole
    assert [summary.pending[key].subject for key in summary.askers] == ["touch wombat"]


@pytest.mark.parametrize(
    ("recording", "moment", "later"),
    [
        ("claude-subagents", "[Request interrupted", "claude-subagents"),
        ("codex-subagents", '"duration_ms":2555', "codex-subagents"),
        ("opencode-subagents", "", "opencode-undone"),
    ],
)
def test_a_denial_cuts_the_turn_short_until_the_next_prompt(home, recording, moment, later):
    denied = summary_at(home, recording, moment)
    assert denied.interrupted
    assert denied.last_prompt_at < denied.denied_at < denied.last_prompt_at + 5
    assert not summary_at(home, later, "", denied).interrupted


def test_a_denial_that_ends_only_a_subagent_interrupts_no_turn(home):
    summary = summary_at(home, "codex-rewinds", '"turn_aborted"')
    assert (summary.interrupted, summary.subagents_running) == (False, 0)
    assert summary.denied_at > summary.last_prompt_at


@pytest.mark.parametrize(
    ("recording", "ended_at"),
    [
        ("claude-subagents", 1798752944.109),
        ("codex-rewinds", 1798753153.696),
        ("opencode-undone", 1798753094.023),
    ],
)
def test_the_end_of_a_compaction(home, recording, ended_at):
    assert summary_at(home, recording, "").compacted_at == pytest.approx(ended_at, abs=0.01)


def test_a_proposed_plan_is_the_reply(home):
    assert summary_at(home, "codex-subagents", "").last_reply == "# Plan\nstep one\n"


def test_an_mcp_call_has_its_name_and_arguments(home):
    [asked] = summary_at(home, "codex-subagents", "tools.mcp__").pending.values()
    assert (asked.name, json.loads(asked.input)) == ("mcp__notes__save_note", {"text": "hello"})


@pytest.mark.parametrize(
    ("recording", "moment", "requests"),
    [
        ("claude-subagents", "", 19),
        # Until it exits, Claude Code has not logged the request that names the conversation.
        ("claude-subagents", '"text":"fourth"', 18),
        # Codex and OpenCode never log that one, and OpenCode uncounts a turn that is undone.
        ("codex-subagents", "", 21),
        ("opencode-subagents", "", 6),
        ("opencode-undone", "", 8),
    ],
)
def test_tokens_are_what_the_model_served(home, recording, moment, requests):
    until = times(recording, moment)[0] if moment else None
    format = log_format(recording.split("-")[0])
    id = home.install(recording, until)
    if until:  # The total has no time of its own.
        log = format.locate(id, home.env).path
        log.write_text(log.read_text().partition('{"type":"cost-state"')[0])
    usage = format.summary(id, home.env).usage
    assert (usage.input, usage.output) == (1200 * requests, 80 * requests)


@pytest.mark.parametrize("recording", ["codex-subagents", "opencode-subagents"])
def test_the_charges_add_up_to_the_usage_however_often_a_log_is_read(home, recording):
    first = summary_at(home, recording, "")
    summary = summary_at(home, recording, "", replace(first, cursor="", stamp=""))
    charges = summary.charges.values()
    assert sum(one.usage.tokens for one in charges) == summary.usage.tokens > 0
    assert all(one.time and one.model for one in charges)


@pytest.mark.parametrize(
    ("recording", "size"), [("claude", 0), ("codex", 475_000), ("opencode", 0)]
)
def test_the_context_is_that_of_the_latest_request(home, recording, size):
    summary = summary_at(home, recording, "")
    assert summary.context == ContextUse(1280, size) and summary.usage.tokens > 1280
