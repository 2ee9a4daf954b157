import json
import time
from dataclasses import replace

import pytest

from termdeck.agents.qwen.logs import LOGS
from termdeck.core.conversation import ToolStatus, Usage

ID, COPY = "6288693a-5737-4860-a3bc-f44a74ef3e14", "11111111-2222-4333-8444-555555555555"


class Log:
    def __init__(self, path, cwd):
        self.path, self._cwd, self.last, self._count = path, str(cwd), None, 0
        path.parent.mkdir(parents=True, exist_ok=True)

    def add(self, type, *parts, **fields):
        self._count += 1
        record = {"uuid": f"{self.path.stem[:5]}-{self._count}", "parentUuid": self.last}
        record |= {"sessionId": ID, "timestamp": f"2027-01-02T03:00:{self._count:02}Z"}
        record |= {"type": type, "cwd": self._cwd, "message": {"parts": parts}, **fields}
        with self.path.open("a") as file:
            print(json.dumps(record), file=file)
        self.last = record["uuid"]

    def system(self, subtype, **payload):
        self.add("system", subtype=subtype, systemPayload=payload)

    def event(self, name, **fields):
        event = {"event.name": f"qwen-code.{name}", "prompt_id": f"{ID}####1", **fields}
        self.system("ui_telemetry", uiEvent=event)

    def call(self, id, name, /, **arguments):
        self.add("assistant", {"functionCall": {"id": id, "name": name, "args": arguments}})

    def result(self, id, status="success", **response):
        part = {"functionResponse": {"id": id, "response": response}}
        self.add("tool_result", part, toolCallResult={"status": status})


@pytest.fixture
def env(tmp_path):
    return {"HOME": str(tmp_path), "QWEN_HOME": str(tmp_path / "account")}


@pytest.fixture
def log(tmp_path, env):
    log = Log(LOGS.place_for(f"{ID}.jsonl", str(tmp_path / "shop"), env), tmp_path / "shop")
    log.add("user", {"text": "Look at @a"}, {"text": "\n--- Content from referenced files ---"})
    return log


def entries(env):
    batches = LOGS.read(LOGS.locate(ID, env))
    return list({one.key: one for batch in batches for one in batch.entries}.values())


def subagent(log, call):
    folder = log.path.parents[1] / "subagents" / ID
    inner = Log(folder / f"agent-general-{call}.jsonl", "/")
    meta = {"agentType": "general", "description": "Dig", "toolUseId": call}
    inner.path.with_suffix(".meta.json").write_text(json.dumps(meta))
    inner.add("user", {"text": "Dig here"})
    return inner


def test_a_turn_has_its_words_and_tokens(log, env):
    counts = {"input_token_count": 100, "cached_content_token_count": 60, "output_token_count": 7}
    log.event("api_response", model="qwen3", total_token_count=110, **counts)
    thought, said = {"text": "Hm", "thought": True}, {"text": "Seen."}
    log.add("assistant", thought, said, model="qwen3", usageMetadata={"totalTokenCount": 110})
    summary = LOGS.summary(ID, env)
    assert (summary.last_prompt, summary.last_reply) == ("Look at @a", "Seen.")
    assert (summary.usage, summary.model, summary.context.tokens) == (
        Usage(40, 10, 60),
        "qwen3",
        110,
    )


def test_a_call_through_the_bridge_is_pending_until_it_is_denied(log, env):
    log.call("c1", "tool_call", name="mcp__notes__save", arguments={"text": "a"})
    [call] = LOGS.summary(ID, env).pending.values()
    assert (call.name, call.input) == ("mcp__notes__save", '{"text": "a"}')
    log.result(
        "c1", "cancelled", error="[Operation Cancelled] Reason: User did not allow tool call"
    )
    summary = LOGS.summary(ID, env)
    assert summary.interrupted and summary.denied_at and not summary.pending
    assert entries(env)[-1].tool.status is ToolStatus.DENIED


def test_a_subagent_in_the_background_runs_until_it_is_reported(log, env):
    log.call("c1", "agent", description="Dig")
    log.result("c1", output="Background agent launched successfully.\ntask_id: general-c1 (…)")
    subagent(log, "c1").call("c2", "run_shell_command", command="ls")
    summary = LOGS.summary(ID, env)
    assert (summary.subagents_running, [*summary.askers.values()]) == (1, ["general (Dig)"])
    log.add("user", {"text": "<task-id>general-c1</task-id>"}, subtype="notification")
    summary = LOGS.summary(ID, env, summary)
    assert (summary.subagents_running, summary.prompts) == (0, 1)


@pytest.mark.parametrize("has_asked_its_model", [True, False])
def test_an_interrupted_subagent_no_longer_runs(log, env, has_asked_its_model):
    log.call("c1", "agent", subagent_type="GENERAL" if has_asked_its_model else "general")
    subagent(log, "c1")
    if has_asked_its_model:
        log.event("api_response", subagent_id="general-c1")
    assert LOGS.summary(ID, env).subagents_running == 1
    log.result("c1", "cancelled", error="Cancelled")
    assert LOGS.summary(ID, env).subagents_running == 0


def test_an_error_stands_until_something_follows(log, env):
    log.event("api_error", error_message="429 Slow down")
    summary = LOGS.summary(ID, env)
    assert summary.last_error == "API Error: 429 Slow down"
    log.add("assistant", {"text": "At last."})
    assert LOGS.summary(ID, env, summary).last_error == ""


def test_a_rewind_takes_back_the_prompts_after_its_parent(log, env):
    log.add("assistant", {"text": "One."})
    kept = log.last
    log.add("user", {"text": "Second"})
    undone, log.last = log.last, kept
    log.system("rewind", truncatedCount=2)
    [batch] = LOGS.read(LOGS.locate(ID, env))
    assert [rewind.first for rewind in batch.rewinds] == [undone]


def test_a_copy_has_the_history_and_none_of_its_cost(log, env, tmp_path):
    log.event("api_response", input_token_count=100)
    LOGS.copy(ID, COPY, str(tmp_path / "other"), env)
    copy = LOGS.locate(COPY, env)
    [batch] = LOGS.read(copy)
    assert copy.path.parents[1] == LOGS.folder(str(tmp_path / "other"), env)
    assert replace(batch.details, model="") == replace(
        batch.details, folder=str(tmp_path / "other"), parent=ID, usage=Usage(), model=""
    )
    assert [entry.text for entry in batch.entries] == ["Look at @a"]
    assert LOGS.summary(ID, env).usage.tokens == 100


def test_a_move_takes_the_subagents_along(log, env, tmp_path):
    log.call("c1", "agent", description="Dig")
    subagent(log, "c1")
    before, names = entries(env), LOGS.files(ID, env).own.keys()
    LOGS.relocate(ID, str(tmp_path / "other"), ["qwen"], env)
    moved = LOGS.files(ID, env).own
    assert (entries(env), moved.keys(), len(moved)) == (before, names, 3)
    assert all(
        path.is_relative_to(LOGS.folder(str(tmp_path / "other"), env)) for path in moved.values()
    )
    assert not log.path.exists()


def test_a_process_names_its_conversation_in_a_fresh_file(log, env):
    log.path.with_suffix(".runtime.json").write_text(json.dumps({"pid": 7, "session_id": ID}))
    now = time.time()
    assert LOGS.open_conversation(7, now, env) == ID
    assert LOGS.open_conversation(8, now, env) is None
    assert LOGS.open_conversation(7, now + 60, env) is None
