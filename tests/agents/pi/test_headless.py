import json
from pathlib import Path

from termdeck.agents.headless.base import HeadlessResult, WorkerRights
from termdeck.agents.headless.trouble import trouble_in
from termdeck.agents.pi.headless import DIALECT
from termdeck.core.conversation import Usage

SETTLED = {"type": "agent_settled", "aborted": False}


def response(text="", **fields):
    message = {"role": "assistant", "content": [{"type": "text", "text": text}], **fields}
    return {"type": "message_end", "message": message}


def result_of(*events, result=None):
    result = result or HeadlessResult()
    for event in events:
        DIALECT.read(event, result)
    return result


def test_a_retry_that_succeeds_leaves_no_error():
    failed = response(stopReason="error", errorMessage="529 overloaded")
    retry = {"type": "auto_retry_start", "errorMessage": "529 overloaded"}
    result = result_of({"type": "session", "id": "c1"}, failed, {"type": "agent_end"}, retry)
    assert (result.finished, result.retrying, result.error) == (False, "Error: 529 overloaded", "")

    usage = {"input": 5, "output": 1, "cost": {"total": 0.5}}
    result_of(response("Made", model="m", usage=usage), SETTLED, result=result)
    assert (result.finished, result.retrying, result.error) == (True, "", "")
    assert (result.text, result.conversation, result.model) == ("Made", "c1", "m")
    assert result.usage == Usage(5, 1, cost_usd=0.5)


def test_the_last_failure_is_the_result():
    result = result_of(
        response("So far"), response(stopReason="error", errorMessage="503: {}"), SETTLED
    )
    assert (result.finished, trouble_in(result.error)) == (True, "outage")


def test_only_a_refusal_counts_as_denied():
    def call(id, command, output):
        start = {"type": "tool_execution_start", "toolName": "bash", "toolCallId": id}
        content = {"content": [{"type": "text", "text": output}]}
        end = start | {"type": "tool_execution_end", "isError": True, "result": content}
        return start | {"args": {"command": command}}, end

    refused = call("1", "curl x", "Not allowed in this run: no")
    assert result_of(*refused, *call("2", "false", "exit 1")).denied == ["$ curl x"]


def test_a_contained_worker_loads_a_copy_of_the_extension():
    grant = DIALECT.grant(WorkerRights("read-only", "/handoff", contained=True), {})
    assert grant.arguments == ["-e", "/handoff/extension.js", "--termdeck-permission=read-only"]
    assert {file.name for file in DIALECT.files} == {"asking.js", "extension.js", "rights.js"}
    assert "guard" not in json.loads(grant.env["TERMDECK_PI"])


def test_trust_is_needed_only_where_pi_would_ask(tmp_path):
    project, env = tmp_path / "code" / "shop", {"HOME": str(tmp_path)}
    (tmp_path / ".agents/skills").mkdir(parents=True)
    (project / ".pi").mkdir(parents=True)
    assert not DIALECT.needs_trust(project, env, headless=False)
    (project / ".pi/extensions").mkdir()
    assert DIALECT.needs_trust(project, env, headless=False)
    assert not DIALECT.needs_trust(project, env, headless=True)
    (tmp_path / ".pi/agent").mkdir(parents=True)
    Path(tmp_path, ".pi/agent/trust.json").write_text(json.dumps({str(project.parent): True}))
    assert not DIALECT.needs_trust(project, env, headless=False)
